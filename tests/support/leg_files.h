#pragma once

#include <array>
#include <cmath>
#include <format>
#include <numeric>

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "tests/support/temporary_directory.h"

// A skinned leg, written according to each format's specification. With Y up, the hip is at y = 2, the knee
// at 1 and the foot at 0. The clip "kick" rotates the knee about +Z by 90 degrees in one second.
namespace tarn::test::leg {

constexpr std::array kRingHeights{2.0F, 1.0625F, 1.0F, 0.9375F, 0.0F};
constexpr std::array kKneeWeights{0.0F, 0.0F, 0.25F, 1.0F, 1.0F};
constexpr float kHalfWidth = 0.0625F;
constexpr int kVertexCount = 4 * kRingHeights.size();

inline std::vector<float> makePositions(float unitsPerMetre) {
  std::vector<float> values;
  for (int n = 0; n < kVertexCount; ++n) {
    for (const float value : {n % 4 < 2 ? kHalfWidth : -kHalfWidth, kRingHeights[n / 4],
                              n % 4 % 3 == 0 ? -kHalfWidth : kHalfWidth}) {
      values.push_back(value * unitsPerMetre);
    }
  }
  return values;
}

inline std::vector<int> makeIndices() {
  std::vector<int> values{0, 2, 1, 0, 3, 2, 16, 17, 18, 16, 18, 19};
  for (int n = 0; n < kVertexCount - 4; ++n) {
    const int next = n / 4 * 4 + (n + 1) % 4;
    values.insert(values.end(), {n, next, next + 4, n, next + 4, n + 4});
  }
  return values;
}

/// Writes the leg as glTF, with two more clips: "grow", a cubic spline that translates and scales the hip,
/// and "spin", which rotates the root.
inline std::filesystem::path writeGltf(TemporaryDirectory& directory, float kneeAngle = 0.70710678F) {
  using Json = nlohmann::json;
  std::string bytes;
  Json file = Json::parse(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [
    {"name": "root", "children": [1, 2]}, {"name": "knee", "mesh": 0, "skin": 0, "translation": [7, 7, 7]},
    {"name": "hip", "translation": [0, 2, 0], "children": [3]},
    {"name": "knee", "translation": [0, -1, 0], "children": [4]}, {"name": "foot", "translation": [0, -1, 0]}]})");
  const auto addAccessor = [&]<class T>(const std::vector<T>& values, const char* type, size_t width) {
    constexpr int kIntegerType = sizeof(T) == 1 ? 5121 : 5125;
    file["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", bytes.size()}, {"byteLength", values.size() * sizeof(T)}});
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    file["accessors"].push_back({{"bufferView", file["accessors"].size()},
                                 {"type", type},
                                 {"count", values.size() / width},
                                 {"componentType", std::is_same_v<T, float> ? 5126 : kIntegerType}});
    return file["accessors"].size() - 1;
  };
  using Floats = std::vector<float>;
  Floats weights;
  std::vector<uint8_t> joints;
  for (int n = 0; n < kVertexCount; ++n) {
    weights.insert(weights.end(), {1 - kKneeWeights[n / 4], kKneeWeights[n / 4], 0, 0});
    joints.insert(joints.end(), {0, 1, 0, 0});
  }
  Json& primitive = file["meshes"][0]["primitives"][0];
  primitive["attributes"]["POSITION"] = addAccessor(makePositions(1), "VEC3", 3);
  primitive["attributes"]["JOINTS_0"] = addAccessor(joints, "VEC4", 4);
  primitive["attributes"]["WEIGHTS_0"] = addAccessor(weights, "VEC4", 4);
  primitive["indices"] = addAccessor(makeIndices(), "SCALAR", 1);
  const Floats inverseBindMatrices{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1,
                                   1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1};
  file["skins"][0] = {{"joints", {2, 3}},
                      {"inverseBindMatrices", addAccessor(inverseBindMatrices, "MAT4", 16)}};

  const size_t times = addAccessor(Floats{0, 1}, "SCALAR", 1);
  const auto addChannel = [&](int clip, const char* name, int node, const char* path, size_t values,
                              const char* interpolation) {
    Json& animation = file["animations"][clip];
    animation["name"] = name;
    animation["channels"].push_back(
        {{"sampler", animation["samplers"].size()}, {"target", {{"node", node}, {"path", path}}}});
    animation["samplers"].push_back({{"input", times}, {"output", values}, {"interpolation", interpolation}});
  };
  // The second key is negated: the same rotation, which must be interpolated along the shortest arc.
  addChannel(0, "kick", 3, "rotation",
             addAccessor(Floats{0, 0, 0, 1, 0, 0, -kneeAngle, -kneeAngle}, "VEC4", 4), "LINEAR");
  addChannel(1, "grow", 2, "translation",
             addAccessor(Floats{4, 0, 0, 0, 2, 0, 4, 0, 0, 4, 0, 0, 4, 2, 0, 4, 0, 0}, "VEC3", 3),
             "CUBICSPLINE");
  addChannel(1, "grow", 2, "scale", addAccessor(Floats{1, 1, 1, 3, 3, 3}, "VEC3", 3), "LINEAR");
  addChannel(2, "spin", 0, "rotation", addAccessor(Floats{0, 0, 0, 1, 0, 0, kneeAngle, kneeAngle}, "VEC4", 4),
             "LINEAR");
  file["buffers"][0] = {{"uri", "leg.bin"}, {"byteLength", bytes.size()}};
  directory.write("leg.bin", bytes);
  return directory.write("leg.gltf", file.dump());
}

/// Writes the leg as FBX, in centimetres.
inline std::filesystem::path writeFbx(TemporaryDirectory& directory) {
  const auto formatArray = [](const char* name, const auto& values) {
    return std::format("{}: *{} {{\na: {}\n}}\n", name, values.size(), joinItems(values, ","));
  };
  const auto formatModel = [](int id, const char* name, const char* kind, int y) {
    return std::format(
        "Model: {}, \"Model::{}\", \"{}\" {{\nVersion: 232\nProperties70: {{\n"
        "P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",0,{},0\n}}\n}}\n",
        id, name, kind, y);
  };
  const auto formatCluster = [&](int id, bool isKnee) {
    std::vector<int> indices(kVertexCount);
    std::ranges::iota(indices, 0);
    std::vector<float> weights(kVertexCount);
    for (const int n : indices) weights[n] = isKnee ? kKneeWeights[n / 4] : 1 - kKneeWeights[n / 4];
    const auto makeTranslationY = [](int y) {
      return std::vector{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1};
    };
    return std::format("Deformer: {}, \"SubDeformer::\", \"Cluster\" {{\n{}{}{}{}}}\n", id,
                       formatArray("Indexes", indices), formatArray("Weights", weights),
                       formatArray("Transform", makeTranslationY(isKnee ? -100 : -200)),
                       formatArray("TransformLink", makeTranslationY(isKnee ? 100 : 200)));
  };
  std::vector<int> polygons = makeIndices();
  for (size_t n = 2; n < polygons.size(); n += 3) polygons[n] = ~polygons[n];
  constexpr int64_t kTicksPerSecond = 46'186'158'000;

  std::string text = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
P: "UpAxis", "int", "Integer", "",1
P: "UnitScaleFactor", "double", "Number", "",1
P: "TimeMode", "enum", "", "",6
}
}
Objects: {
Deformer: 6, "Deformer::", "Skin" {
Version: 101
}
AnimationStack: 9, "AnimStack::kick", "" {
}
AnimationLayer: 10, "AnimLayer::base", "" {
}
AnimationCurveNode: 11, "AnimCurveNode::R", "" {
}
)";
  text += "Geometry: 1, \"Geometry::leg\", \"Mesh\" {\n" + formatArray("Vertices", makePositions(100)) +
          formatArray("PolygonVertexIndex", polygons) + "}\n";
  text += formatModel(2, "leg", "Mesh", 0) + formatModel(3, "hip", "LimbNode", 200) +
          formatModel(4, "knee", "LimbNode", -100) + formatModel(5, "foot", "LimbNode", -100);
  text += formatCluster(7, false) + formatCluster(8, true);
  text += "AnimationCurve: 12, \"AnimCurve::\", \"\" {\n" +
          formatArray("KeyTime", std::vector<int64_t>{0, kTicksPerSecond}) +
          formatArray("KeyValueFloat", std::vector{0, 90}) + "}\n}\nConnections: {\n";
  for (const auto& [child, parent] : {std::pair(2, 0),
                                      {1, 2},
                                      {3, 0},
                                      {4, 3},
                                      {5, 4},
                                      {6, 1},
                                      {7, 6},
                                      {8, 6},
                                      {3, 7},
                                      {4, 8},
                                      {10, 9},
                                      {11, 10}}) {
    text += std::format("C: \"OO\",{},{}\n", child, parent);
  }
  return directory.write("leg.fbx", text + "C: \"OP\",11,4, \"Lcl Rotation\"\nC: \"OP\",12,11, \"d|Z\"\n}\n");
}

}  // namespace tarn::test::leg
