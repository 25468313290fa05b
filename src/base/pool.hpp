#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace arc::detail {

/// Lends out objects that are costly to make, to any thread. The one returned last is lent first,
/// since it is the likeliest to be in the cache. A loan may outlive the pool.
template <class Item>
class Pool {
 public:
  using Make = std::function<std::unique_ptr<Item>()>;

  explicit Pool(Make make = [] { return std::make_unique<Item>(); }) : make_(std::move(make)) {}

  std::shared_ptr<Item> borrow() {
    std::unique_ptr<Item> item;
    {
      const std::lock_guard lock(shelf_->mutex);
      if (shelf_->idle.empty()) {
        // So that returning an item cannot fail.
        shelf_->idle.reserve(++shelf_->made);
      } else {
        item = std::move(shelf_->idle.back());
        shelf_->idle.pop_back();
      }
    }
    if (!item) item = make_();
    return {item.release(), [shelf = shelf_](Item* returned) {
              const std::lock_guard lock(shelf->mutex);
              shelf->idle.emplace_back(returned);
            }};
  }

 private:
  struct Shelf {
    std::mutex mutex;
    std::vector<std::unique_ptr<Item>> idle;
    std::size_t made = 0;
  };

  Make make_;
  std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
};

}  // namespace arc::detail
