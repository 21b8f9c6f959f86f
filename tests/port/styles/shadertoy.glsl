float at(ivec2 p) { return texelFetch(iChannel0, clamp(p, ivec2(0), ivec2(iResolution.xy) - 1), 0).x; }

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  ivec2 p = ivec2(fragCoord), e = ivec2(1, 0);
  float next = (at(p - e) + at(p + e) + at(p - e.yx) + at(p + e.yx)) / 2. - texelFetch(iChannel0, p, 0).y;
  fragColor = vec4(next * .985, at(p), 0, 0);
}
