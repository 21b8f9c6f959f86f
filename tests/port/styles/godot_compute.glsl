#[compute]
#version 450

layout(local_size_x = 8, local_size_y = 8, local_size_z = 1) in;
layout(r32f, set = 0, binding = 0) uniform restrict readonly image2D current_image;
layout(r32f, set = 1, binding = 0) uniform restrict readonly image2D previous_image;
layout(r32f, set = 2, binding = 0) uniform restrict writeonly image2D output_image;

layout(push_constant, std430) uniform Params {
	vec2 texture_size;
	float damp;
	float padding;
} params;

float height(ivec2 at) { return imageLoad(current_image, clamp(at, ivec2(0), ivec2(params.texture_size) - 1)).r; }

void main() {
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);
	if (any(greaterThanEqual(at, ivec2(params.texture_size)))) return;
	float sum = height(at + ivec2(0, 1)) + height(at - ivec2(0, 1)) + height(at + ivec2(1, 0)) + height(at - ivec2(1, 0));
	float next = 2.0 * height(at) - imageLoad(previous_image, at).r + 0.25 * (sum - 4.0 * height(at));
	imageStore(output_image, at, vec4(max(0.0, next * params.damp)));
}
