// For three.js's GPUComputationRenderer, which declares `heightmap` and `resolution` itself.
#include <common>

uniform vec2 pointer;
uniform float viscosity;

void main() {
  vec2 cell = 1.0 / resolution.xy;
  vec2 uv = gl_FragCoord.xy * cell;
  vec4 here = texture2D( heightmap, uv );
  float around = texture2D( heightmap, uv + vec2( 0.0, cell.y ) ).x + texture2D( heightmap, uv - vec2( 0.0, cell.y ) ).x
               + texture2D( heightmap, uv + vec2( cell.x, 0.0 ) ).x + texture2D( heightmap, uv - vec2( cell.x, 0.0 ) ).x;
  float splash = cos( clamp( distance( uv, pointer ) * PI / 0.05, 0.0, PI ) ) + 1.0;
  gl_FragColor = vec4( ( around * 0.5 - here.y ) * viscosity + ( splash > 1e-3 ? splash : 0.0 ), here.x, here.zw );
}
