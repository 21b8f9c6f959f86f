// Draws the pass whose function PASS names.
#include "for_hlsl.inc"
#include "passes.inc"

float4 main(float2 uv : TEXCOORD0) : SV_Target { return PASS(uv); }
