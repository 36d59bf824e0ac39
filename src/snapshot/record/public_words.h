#pragma once

#include <string_view>

// What a redacted snapshot may keep. A word is a run of letters and digits, in any case.
namespace ibdetect {

/// True for the words of ib-detect's probes, and of the tools and packages that they look at.
bool is_public_word(std::string_view word);
/// True for a word that a small number may follow, as in gcc-12, mlx5_0 or eth1. Host names are
/// often a common word and a number, so most words take none.
bool takes_a_number(std::string_view word);
/// True for a word of the shape of H100, SXM4 or 80GB.
bool is_model_word(std::string_view word);

/// True for an adapter model's id, such as NVD0000000079.
bool is_board_id(std::string_view word);

}  // namespace ibdetect
