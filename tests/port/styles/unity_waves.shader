Shader "Custom/Swell" {
	Properties {
		_Color ("Color", Color) = (1,1,1,1)
		_WaveA ("Wave A (direction, steepness, wavelength)", Vector) = (1,0,0.5,10)
	}
	SubShader {
		Tags { "RenderType"="Opaque" }
		CGPROGRAM
		#pragma surface surf Standard fullforwardshadows vertex:vert addshadow
		#pragma target 3.0

		struct Input { float2 uv_MainTex; };
		sampler2D _MainTex;
		fixed4 _Color;
		float4 _WaveA, _WaveB;

		float3 Swell (float4 wave, float3 p) {
			float k = 2 * UNITY_PI / wave.w;
			float2 d = normalize(wave.xy);
			float f = k * (dot(d, p.xz) - sqrt(9.8 / k) * _Time.y);
			return wave.z / k * float3(d.x * cos(f), sin(f), d.y * cos(f));
		}

		void vert (inout appdata_full v) {
			float3 p = mul(unity_ObjectToWorld, v.vertex).xyz;
			v.vertex.xyz += Swell(_WaveA, p) + Swell(_WaveB, p);
		}

		void surf (Input IN, inout SurfaceOutputStandard o) {
			o.Albedo = tex2D(_MainTex, IN.uv_MainTex).rgb * _Color.rgb;
		}
		ENDCG
	}
	FallBack "Diffuse"
}
