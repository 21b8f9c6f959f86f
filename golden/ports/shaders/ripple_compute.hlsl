// One step of the classic ripple solver. A thread reads only its own previous height, so it may overwrite it.
Texture2D<float> heights;
RWTexture2D<float> previous;
float damping;

[numthreads(8, 8, 1)]
void Step(uint3 thread : SV_DispatchThreadID) {
  uint width, height;
  heights.GetDimensions(width, height);
  int2 at = thread.xy, low = max(at - 1, 0), high = min(at + 1, int2(width, height) - 1);
  float4 taps = float4(heights[int2(low.x, at.y)], heights[int2(high.x, at.y)],
                       heights[int2(at.x, low.y)], heights[int2(at.x, high.y)]);
  previous[at] = (dot(taps, 0.5) - previous[at]) * damping;
}
