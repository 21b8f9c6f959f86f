#pragma once

#include "core/scene/grass.h"
#include "render/scene/instance.h"

namespace tarn {

constexpr double kBladeTranslucency = 0.4;

/// Strips of quads, in one batch for each cell, as a game would draw them.
class QuadStrips : public ProceduralGeometry {
 public:
  struct Vertex {
    Eigen::Vector3f position;  ///< Relative to the camera.
    Rgb color;
  };
  struct Batch {
    std::vector<Vertex> vertices;
    std::vector<std::array<unsigned, 4>> quads;
    std::vector<std::pair<int, float>> cards;  ///< Each quad's atlas tile and distance. Empty for blades.

    /// Adds two vertices and, unless `isFirst`, a quad that joins them to the previous pair.
    void addVertexPair(const Vec3& center, const Vec3& halfWidth, const Rgb& color, bool isFirst) {
      const auto firstIndex = static_cast<unsigned>(vertices.size());
      for (const double side : {-1, 1}) {
        vertices.push_back({(center + side * halfWidth).cast<float>(), color});
      }
      if (!isFirst) quads.push_back({firstIndex - 2, firstIndex - 1, firstIndex + 1, firstIndex});
    }
  };

  explicit QuadStrips(std::vector<Batch> batches) : batches_(std::move(batches)) {
    for (unsigned n = 0; n < batches_.size(); ++n) {
      const Batch& batch = batches_[n];
      if (batch.quads.empty()) continue;
      RTCGeometry geometry = rtcNewGeometry(embree::getDevice(), RTC_GEOMETRY_TYPE_QUAD);
      rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                 batch.vertices.data(), 0, sizeof(Vertex), batch.vertices.size());
      rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, batch.quads.data(), 0,
                                 sizeof(batch.quads[0]), batch.quads.size());
      embree::attachGeometry(bvh_.get(), geometry, n);
    }
    embree::commitScene(bvh_.get());
  }

  [[nodiscard]] RTCScene getBvh() const override { return bvh_.get(); }

  [[nodiscard]] SurfacePoint getSurfacePoint(const RTCHit& hit) const override {
    const Vertex* quadVertices = &batches_[hit.geomID].vertices[batches_[hit.geomID].quads[hit.primID][0]];
    // Embree splits a quad into two triangles along the diagonal from its second to its fourth vertex.
    const Eigen::Vector3f position =
        hit.u + hit.v <= 1
            ? Eigen::Vector3f(quadVertices[0].position +
                              hit.u * (quadVertices[1].position - quadVertices[0].position) +
                              hit.v * (quadVertices[2].position - quadVertices[0].position))
            : quadVertices[3].position + (1 - hit.u) * (quadVertices[2].position - quadVertices[3].position) +
                  (1 - hit.v) * (quadVertices[1].position - quadVertices[3].position);
    const Vec3 normal = Vec3(hit.Ng_x, hit.Ng_y, hit.Ng_z).normalized();
    return {.position = position.cast<double>(),
            .normal = normal,
            .shadingNormal = normal,
            .uv = std::nullopt,
            .triangle = hit.primID,
            .barycentrics = {hit.u, hit.v},
            .batch = hit.geomID};
  }

  [[nodiscard]] ShadingResult shade(const SurfacePoint& point, bool) const override {
    return createShading(interpolateColor(point));
  }

 protected:
  [[nodiscard]] const Batch& getBatch(const SurfacePoint& point) const { return batches_[point.batch]; }
  [[nodiscard]] Rgb interpolateColor(const SurfacePoint& point) const {
    const Vertex* quadVertices = &getBatch(point).vertices[getBatch(point).quads[point.triangle][0]];
    return mix(quadVertices[0].color, quadVertices[2].color, static_cast<float>(point.barycentrics.y()));
  }
  static ShadingResult createShading(const Rgb& color) {
    return {{.type = MaterialType::Diffuse,
             .color = color.max(0.0F).min(1.0F),
             .roughness = 1,
             .translucency = kBladeTranslucency}};
  }

 private:
  std::vector<Batch> batches_;
  embree::SceneHandle bvh_ = embree::createScene(embree::BuildMode::Foliage);
};

class CardStrips : public QuadStrips {
 public:
  CardStrips(std::vector<Batch> batches, const CardSettings& cards, bool usesFeathering)
      : QuadStrips(std::move(batches)), cards_(cards), usesFeathering_(usesFeathering) {}

  [[nodiscard]] ShadingResult shade(const SurfacePoint& point, bool) const override {
    return createShading(interpolateColor(point) *
                         cards_.atlas->getTexture().color.sample(getAtlasTexel(point)));
  }
  [[nodiscard]] bool hasAlphaMask() const override { return true; }
  [[nodiscard]] bool passesAlphaTest(const SurfacePoint& point) const override {
    return evaluateOpacity(point) > 0;
  }
  [[nodiscard]] float evaluateOpacity(const SurfacePoint& point) const override {
    const float alpha = cards_.atlas->getTexture().sampleAlpha(getAtlasTexel(point));
    if (alpha == 0) return 0;
    const float distance = getBatch(point).cards[point.triangle].second;
    const float coverage = cards_.dissolve.computeCoverage(alpha, getUv(point), distance);
    return usesFeathering_ ? cards_.dissolve.computeFeatheredAlpha(coverage, distance)
                           : static_cast<float>(cards_.dissolve.isOpaque(coverage));
  }

 private:
  static Vec2 getUv(const SurfacePoint& point) {
    return {point.barycentrics.x(), 1 - point.barycentrics.y()};
  }
  [[nodiscard]] Vec2 getAtlasTexel(const SurfacePoint& point) const {
    return cards_.atlas->uvToTexel(getBatch(point).cards[point.triangle].first, getUv(point));
  }

  const CardSettings& cards_;
  bool usesFeathering_;
};

}  // namespace tarn
