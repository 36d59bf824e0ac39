#pragma once

// Questions about a whole list. Each use of std::find_if or its kin makes the compiler write ten
// functions, and a FetchContent user waits for that; see "The FetchContent compile" in
// docs/architecture.md.
namespace ibdetect {

/// The first item that passes the test, or null.
template <class Items, class Test>
auto first_that(Items& items, const Test& passes) -> decltype(&*items.begin()) {
  for (auto& item : items) {
    if (passes(item)) return &item;
  }
  return nullptr;
}

template <class Items, class Test>
bool any_passes(const Items& items, const Test& passes) {
  for (const auto& item : items) {
    if (passes(item)) return true;
  }
  return false;
}

template <class Items, class Test>
bool all_pass(const Items& items, const Test& passes) {
  for (const auto& item : items) {
    if (!passes(item)) return false;
  }
  return true;
}

template <class Items, class Item>
constexpr bool has(const Items& items, const Item& wanted) {
  for (const auto& item : items) {
    if (item == wanted) return true;
  }
  return false;
}

}  // namespace ibdetect
