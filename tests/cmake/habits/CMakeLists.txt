cmake_minimum_required(VERSION 3.16)
project(habits C)

find_package(IBDetect REQUIRED)
find_package(IBDetect REQUIRED QUIET)
include(FeatureSummary)
feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
