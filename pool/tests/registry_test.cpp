#include "pool/registry.hpp"

#include "support.hpp"

namespace pool::test {
namespace {

TEST(Registry, ParsesBomCrlfCommentsAndMixedCase) {
  const auto pools =
      parse_pools("\xEF\xBB\xBF# pools\r\n\r\n a.b.Core = 2\r\nmail.queue: BOUNDED:9 # short\r\na.b.keep-alive=1.5s");
  ASSERT_EQ(pools.size(), 2U);
  EXPECT_EQ(pools[0].name, "a.b");
  EXPECT_EQ(pools[0].core, 2U);
  EXPECT_EQ(pools[0].keep_alive, 1500ms);
  EXPECT_EQ(pools[1].queue, Queue::bounded(9));
}

TEST(Registry, ParseErrorIncludesTheLineNumber) {
  for (const auto* line : {"a.cor=1", "a.max=-1", "a.keep-alive=60", "core=1", "a.core=2", "a.queue"}) {
    EXPECT_THAT([&] { parse_pools(std::string("a.core=1\n") + line); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("line 2")));
  }
}

TEST(Registry, SubmitsByNameAndDrainsInOrder) {
  Registry pools({fixed(1, "orders"), single("mail")});
  EXPECT_EQ(pools.submit("mail", [] { return 4; }).get(), 4);
  EXPECT_THAT([&] { pools["post"]; }, ThrowsMessage<std::out_of_range>(HasSubstr("orders, mail")));
  pools.execute("orders", [&] {
    EXPECT_TRUE(wait_until([&] { return pools["orders"].is_shutdown(); }));
    pools.execute("mail", [] {});
  });
  pools.drain();
  EXPECT_EQ(pools.stats().at("mail").completed, 2U);
  EXPECT_THROW(Registry({single(), single()}), std::invalid_argument);
}

}  // namespace
}  // namespace pool::test
