#include "snapshot/save_file.h"

#include <sys/stat.h>

#include "host/files.h"

namespace ibdetect {

int save_file(const std::string& path, std::string_view content) {
  if (file_kind(path).text == "special") return write_to(path, "we", content);
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    ::mkdir(path.substr(0, slash).c_str(), 0777);
  }
  return write_atomically(or_else(resolved_path(path).text, path), content);
}

}  // namespace ibdetect
