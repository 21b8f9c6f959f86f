shader_type canvas_item;
render_mode blend_disabled, unshaded;

uniform sampler2D now : filter_nearest, repeat_disable;
uniform sampler2D before : hint_default_black;
uniform float damping : hint_range(0.0, 1.0, 0.001) = 0.985;

void fragment() {
	vec2 d = SCREEN_PIXEL_SIZE;
	float sum = texture(now, UV + vec2(d.x, 0)).r + texture(now, UV - vec2(d.x, 0)).r
			+ texture(now, UV + vec2(0, d.y)).r + texture(now, UV - vec2(0, d.y)).r;
	COLOR.r = (sum / 2.0 - texture(before, UV).r) * damping;
}
