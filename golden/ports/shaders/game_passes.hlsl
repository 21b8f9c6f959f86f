// Draws the pass of the game's water whose function PASS names.
#include "for_hlsl.inc"
#include "bloom.inc"
#include "game_water.inc"

float4 main(float2 uv : TEXCOORD0) : SV_Target { return PASS(uv); }
