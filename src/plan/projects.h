#pragma once

#include <initializer_list>
#include <string>

#include "plan/project.h"

namespace ibdetect {

std::initializer_list<Project> known_projects();
/// Throws an Error that lists the known names.
const Project& find_project(const std::string& name);

}  // namespace ibdetect
