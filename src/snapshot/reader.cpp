#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "host/descriptor.h"
#include "host/files.h"
#include "ibdetect/detect.h"
#include "snapshot/file.h"
#include "snapshot/format.h"

namespace ibdetect {
namespace {

using nlohmann::json;

constexpr std::size_t deepest_nesting = 16;
constexpr std::size_t most_entries = 500'000;

template <class Names>
std::optional<std::size_t> index_in(const Names& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names.begin());
}

/// Fills a recording straight from the parser's events, with no document in between.
/// Keys may come in any order, so a wrong shape is reported only after the format and version.
class SnapshotEvents {
 public:
  explicit SnapshotEvents(Recording& recording) : recording_(recording) {}

  bool key(std::string& name) {
    decode_bytes(name);
    path_.at(depth_ - 1).swap(name);
    if (depth_ == 1) in_host_ = path_[0] == "host";
    if (depth_ == 2) query_ = index_in(query_names, path_[1]);
    if (depth_ == 3 && in_host_) begin_entry();
    if (depth_ < 3) {
      answer_ = nullptr;
      run_ = nullptr;
    }
    return true;
  }

  bool string(std::string& text) {
    decode_bytes(text);
    if (lines_ != nullptr) {
      if (has_line_) *lines_ += '\n';
      *lines_ += text;
      has_line_ = true;
    } else if (std::string* slot = text_slot()) {
      *slot = text;
    } else if (answer_ != nullptr && at(4, "error")) {
      const auto outcome = index_in(outcome_names, text);
      if (!outcome || *outcome == 0) return misplaced();
      answer_->outcome = static_cast<Outcome>(*outcome);
    } else if (run_ != nullptr && at(4, "ending")) {
      const auto ending = index_in(ending_names, text);
      if (!ending) return misplaced();
      run_->ending = static_cast<Ending>(*ending);
    } else if (depth_ == 2 && path_[0] == "settings") {
      count_entries(1);
      recording_.settings[path_[1]] = text;
    } else if (at(1, "format")) {
      is_ours_ = text == snapshot_format;
    } else {
      return misplaced();
    }
    return true;
  }

  bool number_unsigned(std::uint64_t value) {
    if (at(1, "format_version")) {
      version_ = value;
    } else if (run_ != nullptr && at(4, "code") && value <= 255) {
      run_->code = static_cast<int>(value);
    } else {
      return misplaced();
    }
    return true;
  }

  bool null() {
    if (answer_ == nullptr || depth_ != 3) return misplaced();
    answer_->outcome = Outcome::absent;
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (lines_ != nullptr || depth_ > 3) misplaced();
    if (at(1, "host")) has_host_ = true;
    return descend();
  }

  bool start_array(std::size_t /*size*/) {
    if (depth_ == 0) throw Error(not_a_snapshot);
    lines_ = lines_ == nullptr ? text_slot() : nullptr;
    has_line_ = false;
    if (lines_ == nullptr) misplaced();
    return descend();
  }

  bool end_object() { return ascend(); }
  bool end_array() { return ascend(); }
  bool boolean(bool /*value*/) { return misplaced(); }
  bool number_integer(std::int64_t /*value*/) { return misplaced(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return misplaced(); }
  bool binary(json::binary_t& /*value*/) { return misplaced(); }

  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                          const json::exception& error) {
    const std::string_view what = error.what();
    const bool cut =
        what.contains("unexpected end of input") || what.contains("missing closing quote");
    throw Error(cut ? "it is truncated: the JSON ends early"
                    : "it is not valid JSON: " +
                          excerpt(after(what.substr(0, what.find("; last read")), "] ")));
  }

  void finish() {
    if (!is_ours_) throw Error(not_a_snapshot);
    if (version_ > snapshot_version) {
      throw Error("its format version " + std::to_string(version_) +
                  " is too new: this ib-detect reads up to " + std::to_string(snapshot_version));
    }
    if (version_ == 0) throw Error("it is damaged: it has no valid format_version");
    if (!damage_.empty()) throw Error("it is damaged: unexpected value at " + damage_);
    if (!has_host_) throw Error("it is damaged: it has no host section");
    count_list_items();
  }

 private:
  static constexpr const char* not_a_snapshot =
      "it is not an ib-detect snapshot; make one with `ib-detect snapshot`";

  [[nodiscard]] bool at(std::size_t depth, std::string_view name) const {
    return depth_ == depth && path_.at(depth - 1) == name;
  }

  void count_entries(std::size_t count) {
    entries_ += count;
    if (entries_ > most_entries) throw Error("it is too large: it has over 500,000 entries");
  }

  /// The probes make several paths of each name in a listing, and of each folder in a variable.
  void count_list_items() {
    const auto separates = [](char c) { return c == '\n' || c == ':' || c == ';'; };
    for (const auto& entry : recording_.answers_to(Query::env)) {
      const std::string& text = entry.second.text;
      count_entries(static_cast<std::size_t>(std::ranges::count_if(text, separates)));
    }
    for (const auto& entry : recording_.answers_to(Query::list)) {
      const std::string& text = entry.second.text;
      count_entries(static_cast<std::size_t>(std::ranges::count(text, '\n')));
    }
  }

  void begin_entry() {
    count_entries(1);
    answer_ = query_ ? &(recording_.answers.at(*query_)[path_[2]] = {}) : nullptr;
    run_ = path_[1] == "run" ? &(recording_.runs[path_[2]] = {}) : nullptr;
  }

  std::string* text_slot() {
    if (answer_ != nullptr && depth_ == 3) {
      answer_->outcome = Outcome::ok;
      return &answer_->text;
    }
    if (run_ != nullptr && at(4, "stdout")) return &run_->out;
    return run_ != nullptr && at(4, "stderr") ? &run_->err : nullptr;
  }

  /// Other top-level keys, such as a note, are free.
  bool misplaced() {
    if (depth_ > 0 && (in_host_ || path_[0] == "settings") && damage_.empty()) {
      damage_ =
          excerpt(join(Strings(path_.begin(), path_.begin() + static_cast<long>(depth_)), " > "));
    }
    return true;
  }

  bool descend() {
    if (depth_ == deepest_nesting) throw Error("it is nested too deeply: the limit is 16 levels");
    path_.at(depth_++).clear();
    return true;
  }

  bool ascend() {
    lines_ = nullptr;
    --depth_;
    return true;
  }

  Recording& recording_;
  std::array<std::string, deepest_nesting> path_;
  std::size_t depth_ = 0;
  bool in_host_ = false;
  std::optional<std::size_t> query_;
  Answer* answer_ = nullptr;
  Process* run_ = nullptr;
  std::string* lines_ = nullptr;
  bool has_line_ = false;
  std::size_t entries_ = 0;

  bool is_ours_ = false;
  bool has_host_ = false;
  std::uint64_t version_ = 0;
  std::string damage_;
};

/// Reads pipes too, as in --replay <(ssh node ib-detect snapshot).
std::string read_whole(const std::string& path) {
  // Without O_NONBLOCK, opening a FIFO that has no writer would never return.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info{};
  if (!file.is_open() || ::fstat(file.get(), &info) != 0) throw Error(error_text(errno));
  ::fcntl(file.get(), F_SETFL, 0);
  std::string text;
  std::size_t size = 0;
  for (auto room = static_cast<std::size_t>(info.st_size);
       std::max(room, size) <= largest_snapshot_bytes;) {
    text.resize(std::max(room, size + 65536));
    const ssize_t count = ::read(file.get(), text.data() + size, text.size() - size);
    if (count < 0) throw Error(error_text(errno));
    size += static_cast<std::size_t>(count);
    if (count > 0) continue;
    text.resize(size);
    return text;
  }
  throw Error("it is too large: the limit for a snapshot is 32 MiB");
}

}  // namespace

Recording parse_snapshot(const std::string& text) {
  if (trim(text).empty()) throw Error("it is empty");
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error("it is saved as UTF-16; save it as UTF-8");
  }
  Recording recording;
  SnapshotEvents events(recording);
  json::sax_parse(text.data(), text.data() + text.size(), &events);
  events.finish();
  return recording;
}

Recording read_snapshot(const std::string& path) {
  try {
    return parse_snapshot(read_whole(path));
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace ibdetect
