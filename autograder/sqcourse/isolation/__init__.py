"""The isolated engine. A worker loads only `nursery`, `worker` and what they import."""
