#include "gerstner.inc"

float2 center;
float4x4 viewProjection;

struct Vertex {
  float4 clip : SV_Position;
  float3 normal : NORMAL;
};

Vertex main(float3 position : POSITION) {
  Sea sea = seaAt(position.xy - center);
  Vertex vertex;
  vertex.normal = normalize(areaNormal(sea));
  vertex.clip = mul(viewProjection, float4(position + sea.offset, 1));
  return vertex;
}
