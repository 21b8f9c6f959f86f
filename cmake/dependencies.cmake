find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
find_package(assimp REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(TARN_XXHASH_INCLUDE_DIRECTORY xxhash.h REQUIRED)  # Used as a header only.

find_package(xsimd REQUIRED)
# Debian's package asks to link xtl, which has no library.
set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")

find_package(embree 4 QUIET)
if(NOT embree_FOUND)
  find_package(embree 3.13 REQUIRED)
endif()

find_package(OpenImageIO REQUIRED)
# Debian's package names an OpenCV folder that it does not install.
get_target_property(oiio_includes OpenImageIO::OpenImageIO INTERFACE_INCLUDE_DIRECTORIES)
list(FILTER oiio_includes EXCLUDE REGEX "opencv")
set_target_properties(OpenImageIO::OpenImageIO PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${oiio_includes}")

find_file(TARN_LABEL_FONT NAMES DejaVuSansMono.ttf DejaVuSans.ttf REQUIRED
  PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/TTF fonts
  DOC "The font that labels pictures of data passes")
