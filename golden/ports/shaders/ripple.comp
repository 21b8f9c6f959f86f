// One step of the classic ripple solver. A thread reads only its own previous height, so it may overwrite it.
#version 430

layout(local_size_x = 8, local_size_y = 8) in;
layout(r32f) readonly uniform image2D heights;
layout(r32f) uniform image2D previous;
uniform float damping;

float heightAt(ivec2 at) { return imageLoad(heights, clamp(at, ivec2(0), imageSize(heights) - 1)).r; }

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  float sum = (heightAt(at - ivec2(1, 0)) + heightAt(at + ivec2(1, 0))) +
              (heightAt(at - ivec2(0, 1)) + heightAt(at + ivec2(0, 1)));
  imageStore(previous, at, vec4((0.5 * sum - imageLoad(previous, at).r) * damping));
}
