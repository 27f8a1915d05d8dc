"""The isolated engine. Only `nursery`, `worker`, `sandbox` and `wire` load beside students."""
