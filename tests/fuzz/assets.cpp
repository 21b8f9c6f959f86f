#include <format>

#include <OpenImageIO/imagebufalgo.h>
#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>

#include "core/base/error.h"
#include "core/io/input_file.h"
#include "core/io/output_file.h"
#include "tests/fuzz/cases.h"
#include "tests/support/leg_files.h"
#include "tests/support/output_files.h"

namespace tarn::fuzz {
namespace {

constexpr const char* kMinimalScene = R"(time.frames = 2
water = { resolution = [8, 8], foam = {} }
ripple.resolution = [12, 8]
)";

void writeSampleMeshes() {
  createDirectories("meshes");
  writeTextFile(
      "meshes/cube.obj",
      "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\nvt 0 0\nvt 1 1\n"
      "f 4/1 3/1 2/2 1/2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
  test::TemporaryDirectory legDirectory;
  std::filesystem::copy(test::leg::writeFbx(legDirectory), "meshes");
  std::filesystem::copy(test::leg::writeGltf(legDirectory), "meshes");
  std::filesystem::copy(legDirectory / "leg.bin", ".");
  Assimp::Importer importer;
  const aiScene* cube = importer.ReadFile("meshes/cube.obj", aiProcess_Triangulate | aiProcess_GenNormals);
  for (const auto& [format, name] : {std::pair("ply", "text.ply"),
                                     {"plyb", "binary.ply"},
                                     {"glb2", "cube.glb"},
                                     {"fbx", "binary.fbx"},
                                     {"fbxa", "text.fbx"},
                                     {"stlb", "cube.stl"}}) {
    if (Assimp::Exporter().Export(cube, format, std::format("meshes/{}", name)) != AI_SUCCESS) {
      throw RunError(name);
    }
  }
}

void writeSampleImages() {
  createDirectories("images");
  const OIIO::ImageBuf noise =
      OIIO::ImageBufAlgo::noise("uniform", 0, 1, false, 1, OIIO::ROI(0, 12, 0, 8, 0, 1, 0, 3));
  for (const std::string name : {"none.exr", "zip.exr", "piz.exr", "dwaa.exr", "rle.exr", "lzw.tif",
                                 "zip.tif", "none.png", "none.jpg", "none.hdr", "none.bmp", "rle.tga"}) {
    OIIO::ImageBuf image = noise;
    if (name != "none.jpg") image.specmod().attribute("compression", name.substr(0, name.find('.')));
    image.specmod().attribute("DateTime", "1970:01:01 00:00:00");
    if (name == "rle.exr" || name == "zip.tif") image.set_write_tiles(16, 16);
    if (!image.write("images/" + name)) throw RunError(image.geterror());
  }
  const std::string texels(static_cast<const char*>(noise.localpixels()), sizeof(float) * 12 * 8 * 3);
  writeTextFile("images/rgb.pfm", "PF\n12 8\n-1.0\n" + texels);
  const std::string dictionary = "{'descr': '<f4', 'fortran_order': False, 'shape': (8, 12, 3), }";
  writeTextFile("images/rgb.npy", std::format("\x93NUMPY\1{0}{1}{0}{2}{3}", '\0',
                                              static_cast<char>(dictionary.size()), dictionary, texels));
  // 12 by 8, in DXGI format 6.
  const std::array<uint32_t, 37> header{0x2053'4444, 124, 0, 8, 12, 0, 0,  0, 0,           0, 0, 0, 0,
                                        0,           0,   0, 0, 0,  0, 32, 4, 0x3031'5844, 0, 0, 0, 0,
                                        0,           0,   0, 0, 0,  0, 6,  3, 0,           1, 0};
  writeTextFile("images/rgb.dds",
                std::string(reinterpret_cast<const char*>(header.data()), sizeof header) + texels);
}

/// Returns a case that mutates one file in `directory` and loads it through one of `overrideTemplates`.
FuzzCase generateAssetCase(const char* directory, const std::vector<std::string>& overrideTemplates,
                           FuzzRng& rng) {
  const std::filesystem::path file = rng.pickElement(listSortedFiles(directory));
  const std::string bytes = readTextFile(file);
  const std::string name = "changed" + file.extension().string();
  std::string assignment = rng.pickElement(overrideTemplates);
  assignment.replace(assignment.find("FILE"), 4, "'" + name + "'");
  return {std::format("{} as {}", file.filename().string(), assignment), generateEdits(bytes, rng),
          [=](const std::vector<std::string>& edits) {
            writeTextFile(name, applyEdits(bytes, edits));
            evaluateAllPasses(kMinimalScene, "scene.toml", {assignment});
          }};
}

}  // namespace

void writeSeedCorpus() {
  writeSampleMeshes();
  writeSampleImages();
}

FuzzCase generateMeshCase(FuzzRng& rng) {
  return generateAssetCase(
      "meshes",
      {"actors=[{file=FILE,float={}}]", "fish=[{file=FILE,count=3,settle=0}]", "plants=[{file=FILE}]",
       "actors=[{file=FILE,path=[{time=0,position=[0,0,0]},{time=1,position=[1,0,0]}]}]",
       "waterfalls=[{file=FILE,resolution=[8,8],capture_resolution=[8,8]}]"},
      rng);
}

FuzzCase generateImageCase(FuzzRng& rng) {
  return generateAssetCase("images",
                           {"sky.image=FILE", "ripple.initial=FILE", "ripple.obstacle_mask=FILE",
                            "water.normal_maps=[{image=FILE}]", "terrain={heightmap=FILE}"},
                           rng);
}

}  // namespace tarn::fuzz
