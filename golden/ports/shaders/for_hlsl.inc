// The port files say how each texture is sampled. In an engine, give each a sampler to match.
#define TEXTURE(name) Texture2D name; SamplerState name##Sampler
#define SAMPLE(name, uv) name.SampleLevel(name##Sampler, uv, 0)
