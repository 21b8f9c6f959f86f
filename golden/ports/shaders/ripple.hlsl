// One step of the classic ripple solver. Draw it over a third target, then rotate the three.
Texture2D<float> heights;
Texture2D<float> previous;
SamplerState clamped;

cbuffer Ripple {
  float2 texel;
  float damping;
};

float main(float4 pixel : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
  float2 across = float2(texel.x, 0), along = float2(0, texel.y);
  float sum = (heights.Sample(clamped, uv - across) + heights.Sample(clamped, uv + across)) +
              (heights.Sample(clamped, uv - along) + heights.Sample(clamped, uv + along));
  return (0.5 * sum - previous.Sample(clamped, uv)) * damping;
}
