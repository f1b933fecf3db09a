#include "pool/harness/observation.hpp"

#include <utility>

#include "pool/harness/stage.hpp"

namespace poolproof::harness {
namespace {

const Inspector::Pool* observed_pool() {
  return Stage::current() == nullptr ? nullptr : Stage::current()->pool();
}

}  // namespace

Field field_of(const void* object) {
  const Inspector::Pool* pool = observed_pool();
  if (pool == nullptr) return Field::other;
  const std::initializer_list<std::pair<const void*, Field>> fields{
      {&Inspector::ctl(*pool), Field::ctl},
      {&Inspector::core(*pool), Field::core},
      {&Inspector::max(*pool), Field::max},
      {&Inspector::core_timeout(*pool), Field::core_timeout},
      {&Inspector::keep_alive(*pool), Field::keep_alive},
      {&Inspector::submitted(*pool), Field::submitted},
      {&Inspector::roster_size(*pool), Field::roster_size},
      {&Inspector::generation(*pool), Field::generation},
      {&Inspector::last_renewal(*pool), Field::last_renewal},
      {&Inspector::main_lock(*pool), Field::main_lock},
      {&Inspector::queue_lock(*pool), Field::queue_lock},
      {&Inspector::shelf_lock(*pool), Field::queue_lock},
      {&Inspector::not_empty(*pool), Field::not_empty},
      {&Inspector::changed(*pool), Field::changed}};
  for (const auto& [address, field] : fields) {
    if (address == object) return field;
  }
  for (const auto* worker : Inspector::workers(*pool)) {
    if (&Inspector::lock(*worker) == object) return Field::worker_lock;
    if (&Inspector::interrupt(*worker) == object) return Field::worker_interrupt;
    if (object != nullptr && Inspector::turn(*worker) == object) return Field::not_empty;
  }
  return Field::other;
}

const void* worker_of(const void* object) {
  const Inspector::Pool* pool = observed_pool();
  if (pool == nullptr) return nullptr;
  for (const auto* worker : Inspector::workers(*pool)) {
    if (&Inspector::lock(*worker) == object || &Inspector::interrupt(*worker) == object) {
      return worker;
    }
  }
  return nullptr;
}

std::optional<PoolView> view_pool() {
  const Inspector::Pool* pool = observed_pool();
  if (pool == nullptr) return std::nullopt;
  PoolView view{Inspector::ctl(*pool).peek(), {}, Inspector::submitted(*pool).peek()};
  for (const auto& task : Inspector::queued(*pool)) {
    view.queued.push_back(scenario::task_of(task.tag()));
  }
  return view;
}

}  // namespace poolproof::harness
