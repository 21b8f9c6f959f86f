# Everything that Tarn builds with, from conda-forge and without root: see docs/installing.md.
name: tarn
channels:
  - conda-forge
dependencies:
  - cmake >=4.4
  - ninja
  - binutils
  - gcc >=16
  - gxx >=16
  - assimp >=6
  - cxxopts >=3.2
  - eigen >=5
  - embree >=4.4
  - fmt  # OpenImageIO's headers include it.
  - font-ttf-dejavu-sans-mono
  - libopenimageio >=3.1
  - nlohmann_json >=3.12
  - openimagedenoise >=2.5
  - tbb-devel
  - tomlplusplus
  - xsimd >=14
  - xxhash >=0.8
  # For users' shaders.
  - epoxy
  - libegl-devel
  - libgl-devel
  - mesalib
  # For the tests, and the library's example.
  - benchmark >=1.9
  - gtest >=1.18
