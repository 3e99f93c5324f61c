#pragma once

namespace pool::detail {

/// The result of a push. The task is moved from only if the result is `done`.
enum class PushResult { done, full, closed };

}  // namespace pool::detail
