Shader "Hidden/Ripple"
{
    Properties
    {
        _MainTex ("Heights", 2D) = "black" {}
        _Damping ("Damping", Range(0, 1)) = 0.985
    }
    SubShader
    {
        Cull Off ZWrite Off ZTest Always
        Pass
        {
            CGPROGRAM
            #pragma vertex vert_img
            #pragma fragment frag
            #include "UnityCG.cginc"

            sampler2D_float _MainTex, _PrevTex;
            float4 _MainTex_TexelSize;
            half _Damping;
            fixed4 _Tint;

            float4 frag (v2f_img i) : SV_Target
            {
                float3 e = float3(_MainTex_TexelSize.xy, 0);
                float sum = tex2D(_MainTex, i.uv - e.xz).r + tex2D(_MainTex, i.uv + e.xz).r
                          + tex2D(_MainTex, i.uv - e.zy).r + tex2D(_MainTex, i.uv + e.zy).r;
                return (sum / 2 - tex2D(_PrevTex, i.uv).r) * _Damping;
            }
            ENDCG
        }
    }
}
