#pragma once

#include <stdexcept>

namespace pool {

/// The base class of the pool's runtime errors. Invalid options throw std::invalid_argument instead.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The task was not accepted because the pool is saturated or shut down.
class Rejected : public Error {
 public:
  using Error::Error;
};

/// The future's task was cancelled before it started.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// The future's task was discarded by a rejection policy, or removed from the queue at shutdown.
class Dropped : public Error {
 public:
  using Error::Error;
};

/// A worker is blocked on an operation that requires another worker of the same pool, and none is available.
class Deadlock : public Error {
 public:
  using Error::Error;
};

}  // namespace pool
