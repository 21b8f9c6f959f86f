Shader "Custom/SwellURP"
{
    SubShader
    {
        Tags { "RenderPipeline" = "UniversalPipeline" }
        Pass
        {
            HLSLPROGRAM
            #pragma vertex Displace
            #pragma fragment Shade
            #pragma multi_compile_instancing
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"

            TEXTURE2D(_Foam);
            SAMPLER(sampler_Foam);
            CBUFFER_START(UnityPerMaterial)
                half4 _Color;
                float4 _Waves[2];
            CBUFFER_END

            struct Attributes
            {
                float4 positionOS : POSITION;
                float2 uv : TEXCOORD0;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct Varyings
            {
                float4 positionHCS : SV_POSITION;
                float2 uv : TEXCOORD0;
            };

            #define PHASE(wave, k, p) \
                ((k) * dot(normalize((wave).xy), (p).xz) - sqrt(9.8 * (k)) * _Time.y)

            half3 Lit(half3 albedo) { return albedo * GetMainLight().color; }

            Varyings Displace(Attributes IN)
            {
                UNITY_SETUP_INSTANCE_ID(IN);
                float3 rest = TransformObjectToWorld(IN.positionOS.xyz), moved = rest;
                [unroll] for (int n = 0; n < 2; n++)
                {
                    float k = TWO_PI / _Waves[n].w, f = PHASE(_Waves[n], k, rest);
                    moved += _Waves[n].z / k * float3(normalize(_Waves[n].xy) * cos(f), sin(f)).xzy;
                }
                Varyings OUT = (Varyings)0;
                OUT.positionHCS = TransformWorldToHClip(moved);
                OUT.uv = IN.uv;
                return OUT;
            }

            half4 Shade(Varyings IN) : SV_Target
            {
                return half4(Lit(_Color.rgb + SAMPLE_TEXTURE2D(_Foam, sampler_Foam, IN.uv).rgb), 1);
            }
            ENDHLSL
        }
    }
}
