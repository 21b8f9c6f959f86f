// The .inc files here are written in the part of HLSL that these few names turn into GLSL.
#define float2 vec2
#define float3 vec3
#define float4 vec4
#define lerp mix
#define frac fract
#define saturate(x) clamp(x, 0.0, 1.0)
#define ddx_fine dFdxFine
#define ddy_fine dFdyFine
#define TEXTURE(name) uniform sampler2D name
#define SAMPLE(name, uv) textureLod(name, uv, 0.0)
