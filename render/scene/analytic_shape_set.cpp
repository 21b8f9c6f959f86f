#include "render/scene/analytic_shape_set.h"

#include <xsimd/xsimd.hpp>

namespace tarn {
namespace {

template <class Arguments>
const Instance& getInstance(const Arguments* args) {
  return *static_cast<const Instance* const*>(args->geometryUserPtr)[args->primID];
}

/// Returns the bounds, padded by more than the single-precision rounding error.
Eigen::AlignedBox3f computePaddedBounds(const Instance& instance) {
  const Box3 bounds = instance.geometry.computeBounds();
  const Vec3 padding = bounds.min().cwiseAbs().cwiseMax(bounds.max().cwiseAbs()).array() * 0x1p-20 + 1e-6;
  return {(bounds.min() - padding).cast<float>(), (bounds.max() + padding).cast<float>()};
}

/// Returns the distance to the first intersection, from outside or inside, if it is less than `maxDistance`.
std::optional<double> intersectAnalyticShape(const Instance& instance, const Ray& ray, double maxDistance) {
  const RayInterval span = instance.geometry.shape.clipRay(ray.applyTransform(instance.toLocal));
  const double distance = span.enter > 0 ? span.enter : span.exit;
  if (span.empty() || distance <= 0 || distance >= maxDistance) return std::nullopt;
  return distance;
}

std::optional<double> intersectAnalyticShape(const Instance& instance, const RTCRay& ray) {
  return intersectAnalyticShape(
      instance, {{ray.org_x, ray.org_y, ray.org_z}, {ray.dir_x, ray.dir_y, ray.dir_z}}, ray.tfar);
}

void runBoundsCallback(const RTCBoundsFunctionArguments* args) {
  const Eigen::AlignedBox3f box = computePaddedBounds(getInstance(args));
  *args->bounds_o = {box.min().x(), box.min().y(), box.min().z(), 0,
                     box.max().x(), box.max().y(), box.max().z(), 0};
}

void runIntersectCallback(const RTCIntersectFunctionNArguments* args) {
  auto& query = *reinterpret_cast<RTCRayHit*>(args->rayhit);
  if (const auto distance = intersectAnalyticShape(getInstance(args), query.ray)) {
    query.ray.tfar = static_cast<float>(*distance);
    query.hit.geomID = args->geomID;
    query.hit.primID = args->primID;
    query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  }
}

void runOccludedCallback(const RTCOccludedFunctionNArguments* args) {
  auto& ray = *reinterpret_cast<RTCRay*>(args->ray);
  if (intersectAnalyticShape(getInstance(args), ray)) ray.tfar = -std::numeric_limits<float>::infinity();
}

}  // namespace

AnalyticShapeSet::AnalyticShapeSet(const std::vector<Instance>& instances) {
  for (const Instance& instance : instances) {
    if (instance.getBvh() == nullptr) bvhInstances_.push_back(&instance);
  }
  const auto split = bvhInstances_.begin() + std::min<ptrdiff_t>(kMaxLargestCount, std::ssize(bvhInstances_));
  std::ranges::partial_sort(bvhInstances_, split, {}, [](const Instance* instance) {
    return std::pair(-instance->geometry.shape.getArea(), instance);
  });
  largest_.assign(bvhInstances_.begin(), split);
  bvhInstances_.erase(bvhInstances_.begin(), split);
  for (size_t n = 0; n < largest_.size(); ++n) {
    const Eigen::AlignedBox3f box = computePaddedBounds(*largest_[n]);
    for (int axis = 0; axis < 3; ++axis) {
      boundsMin_[axis][n] = box.min()[axis];
      boundsMax_[axis][n] = box.max()[axis];
    }
  }
}

RTCGeometry AnalyticShapeSet::createGeometry() const {
  if (bvhInstances_.empty()) return nullptr;
  RTCGeometry geometry = rtcNewGeometry(embree::getDevice(), RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, bvhInstances_.size());
  rtcSetGeometryUserData(geometry, const_cast<void*>(static_cast<const void*>(bvhInstances_.data())));
  rtcSetGeometryBoundsFunction(geometry, runBoundsCallback, nullptr);
  rtcSetGeometryIntersectFunction(geometry, runIntersectCallback);
  rtcSetGeometryOccludedFunction(geometry, runOccludedCallback);
  return geometry;
}

AnalyticShapeSet::Intersection AnalyticShapeSet::intersectLargest(const Ray& ray, double maxDistance,
                                                                  bool acceptAnyHit) const {
  using V = xsimd::make_sized_batch_t<float, 4>;
  const Eigen::Array3f origin = ray.origin.cast<float>();
  const Eigen::Array3f inverseDirection = (ray.direction.cast<float>().array() + 1e-30F).inverse();
  Intersection closest{nullptr, maxDistance};
  for (size_t first = 0; first < largest_.size(); first += V::size) {
    V enter(0.0F);
    V exit(static_cast<float>(closest.distance));
    for (int axis = 0; axis < 3; ++axis) {
      const V low = (V::load_unaligned(&boundsMin_[axis][first]) - origin[axis]) * inverseDirection[axis];
      const V high = (V::load_unaligned(&boundsMax_[axis][first]) - origin[axis]) * inverseDirection[axis];
      enter = xsimd::max(enter, xsimd::min(low, high));
      exit = xsimd::min(exit, xsimd::max(low, high));
    }
    std::array<float, V::size> overlaps{};
    (exit * 1.00001F - enter).store_unaligned(overlaps.data());
    for (size_t n = first; n < std::min(first + V::size, largest_.size()); ++n) {
      const auto distance = overlaps[n - first] >= 0
                                ? intersectAnalyticShape(*largest_[n], ray, closest.distance)
                                : std::nullopt;
      if (distance) closest = {largest_[n], *distance};
      if (distance && acceptAnyHit) return closest;
    }
  }
  return closest;
}

}  // namespace tarn
