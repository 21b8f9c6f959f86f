#pragma once

#include <memory>
#include <span>

#if TARN_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "core/base/math.h"

// Ownership for Embree's handles, and the few calls that differ between versions 3 and 4.
namespace tarn::embree {

struct SceneDeleter {
  void operator()(RTCScene scene) const { rtcReleaseScene(scene); }
};
using SceneHandle = std::unique_ptr<RTCSceneTy, SceneDeleter>;

#if TARN_EMBREE_MAJOR >= 4
using Context = RTCRayQueryContext;
#else
using Context = RTCIntersectContext;
#endif

RTCDevice getDevice();

enum class BuildMode : uint8_t {
  Watertight,  ///< No ray passes between adjacent triangles.
  Foliage,     ///< Not watertight, which saves a fifth of the tracing time.
  FastBuild,   ///< Watertight, and fast to build.
};

/// Creates a scene that supports filter functions. Its BVH, and thus the result of ties between hits, is
/// independent of the thread count.
SceneHandle createScene(BuildMode mode = BuildMode::Watertight);

/// Commits `geometry` and transfers its ownership to `scene`.
void attachGeometry(RTCScene scene, RTCGeometry geometry, unsigned id);

/// Builds the BVH. Throws `RunError` if this or any earlier build step failed.
void commitScene(RTCScene scene);

/// Returns a buffer that `geometry` owns, for the caller to fill. Throws `std::bad_alloc`.
template <class Item>
std::span<Item> createBuffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, size_t count) {
  void* items = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(Item), count);
  if (items == nullptr) throw std::bad_alloc();
  return {static_cast<Item*>(items), count};
}

inline RTCRayHit createRayQuery(const Ray& ray, double maxDistance) {
  RTCRayHit query{};
  query.ray.org_x = static_cast<float>(ray.origin.x());
  query.ray.org_y = static_cast<float>(ray.origin.y());
  query.ray.org_z = static_cast<float>(ray.origin.z());
  query.ray.dir_x = static_cast<float>(ray.direction.x());
  query.ray.dir_y = static_cast<float>(ray.direction.y());
  query.ray.dir_z = static_cast<float>(ray.direction.z());
  query.ray.tfar = static_cast<float>(maxDistance);
  query.ray.mask = ~0U;
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  return query;
}

/// Returns Embree's arguments for one ray. `context` is passed to the callbacks, so it may be the first
/// member of a larger struct. `filter` may reject hits.
#if TARN_EMBREE_MAJOR >= 4
template <class Arguments>
Arguments createQueryArguments(void (*initialize)(Arguments*), Context& context, RTCFilterFunctionN filter) {
  rtcInitRayQueryContext(&context);
  Arguments arguments;
  initialize(&arguments);
  arguments.context = &context;
  arguments.filter = filter;
  if (filter != nullptr) arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  return arguments;
}
#else
inline Context* createQueryArguments(Context& context, RTCFilterFunctionN filter) {
  rtcInitIntersectContext(&context);
  context.filter = filter;
  return &context;
}
#endif

/// Finds the nearest hit.
inline void intersect(RTCScene scene, RTCRayHit& query, Context& context,
                      RTCFilterFunctionN filter = nullptr) {
#if TARN_EMBREE_MAJOR >= 4
  auto arguments = createQueryArguments(rtcInitIntersectArguments, context, filter);
  rtcIntersect1(scene, &query, &arguments);
#else
  rtcIntersect1(scene, createQueryArguments(context, filter), &query);
#endif
}

inline bool isOccluded(RTCScene scene, RTCRay ray, Context& context, RTCFilterFunctionN filter = nullptr) {
#if TARN_EMBREE_MAJOR >= 4
  auto arguments = createQueryArguments(rtcInitOccludedArguments, context, filter);
  rtcOccluded1(scene, &ray, &arguments);
#else
  rtcOccluded1(scene, createQueryArguments(context, filter), &ray);
#endif
  return ray.tfar < 0;
}

}  // namespace tarn::embree
