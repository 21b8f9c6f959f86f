#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace tarn::port {

/// The user's existing inputs. Paths are as the user typed them, and any field may be empty.
struct ScaffoldOptions {
  std::string pass, scene, shader, dumps;
};

/// Returns file contents by path: the port `file` and, unless `options` names them, a scene and a shader in
/// the same directory. Bindings for a user's shader are inferred from its variable names. Throws
/// `InputError`.
std::map<std::filesystem::path, std::string> generateScaffoldFiles(const std::filesystem::path& file,
                                                                   ScaffoldOptions options);

}  // namespace tarn::port
