shader_type spatial;

group_uniforms waves;
uniform vec4 wave_a = vec4(1.0, 0.3, 0.3, 5.0);
uniform vec4 wave_b = vec4(-0.4, 1.0, 0.2, 2.3);
uniform vec3 albedo : source_color = vec3(0.0, 0.2, 0.3);
varying float crest;

vec3 swell(vec4 wave, vec2 p, inout vec3 along_x, inout vec3 along_z) {
	float k = TAU / wave.w;
	vec2 d = normalize(wave.xy);
	float f = k * dot(d, p) - sqrt(9.8 * k) * TIME;
	vec3 change = wave.z * vec3(-d.x * sin(f), cos(f), -d.y * sin(f));
	along_x += d.x * change;
	along_z += d.y * change;
	return wave.z / k * vec3(d.x * cos(f), sin(f), d.y * cos(f));
}

void vertex() {
	vec2 p = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
	vec3 along_x = vec3(1, 0, 0), along_z = vec3(0, 0, 1);
	VERTEX += swell(wave_a, p, along_x, along_z) + swell(wave_b, p, along_x, along_z);
	NORMAL = normalize(cross(along_z, along_x));
	crest = VERTEX.y;
}

void fragment() {
	ALBEDO = albedo + vec3(max(crest, 0.0));
	ROUGHNESS = 0.1;
}
