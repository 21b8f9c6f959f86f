#include "render/light/area_lights.h"

namespace tarn {

AreaLights::AreaLights(const RenderScene& renderScene) {
  std::vector<double> powers;
  for (const Instance& instance : renderScene.getInstances()) {
    if (instance.material == nullptr) continue;
    const double power = computeLuminance(instance.material->emission) * instance.geometry.shape.getArea();
    if (power == 0) continue;
    lights_.push_back(&instance);
    powers.push_back(power);
  }
  powers_ = Distribution(std::move(powers));
}

AreaLights::Sample AreaLights::sample(const Vec3& referencePoint, const Vec2& u) const {
  const auto [index, remappedU] = powers_.sample(u.x());
  const Instance& light = *lights_[index];
  const SurfacePoint point = light.geometry.shape.samplePoint({remappedU, u.y()});
  const Vec3 offset = light.geometry.toWorld * point.position - referencePoint;
  const Vec3 direction = offset.normalized();
  return {direction, offset.norm(), light.material->emission,
          evaluatePdf(light, point.normal, direction, offset.norm())};
}

double AreaLights::evaluatePdf(const SurfaceInteraction& hit, const Vec3& direction) const {
  return evaluatePdf(*hit.instance, hit.local.normal, direction, hit.distance);
}

double AreaLights::evaluatePdf(const Instance& light, const Vec3& localNormal, const Vec3& direction,
                               double distance) const {
  const double localAreaPdf = computeLuminance(light.material->emission) / powers_.getTotalWeight();
  return localAreaPdf * square(distance) / std::abs(light.computeAreaNormal(localNormal).dot(direction));
}

}  // namespace tarn
