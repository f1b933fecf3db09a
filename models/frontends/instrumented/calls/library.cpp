// What libstdc++.so does to a program's memory, where the compiler's hooks cannot see it. Each of
// these says so first, and then calls the real function. They rely on the library's ABI.
#include <cxxabi.h>

#include <exception>
#include <istream>
#include <list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "frontends/instrumented/calls/table.hpp"

namespace poolproof::instrumented {

/// The start of what promise::set_value_at_thread_exit registers.
struct MakeReady {
  MakeReady* next;
  void (*run)(MakeReady*);
  std::weak_ptr<char> state;
};

// These are private, or have no declaration.
void real_release(void* const* exception_pointer) asm(
    "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");
void real_set(MakeReady* request) asm("_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv");

namespace {

using TreeNode = std::_Rb_tree_node_base;
using ListNode = std::__detail::_List_node_base;

/// The real function is about to change a word atomically. No other thread moves before it has.
void order_by(const void* word, Flags flags = sequential) {
  step_on_bytes(Action::modify, word, 0, std::uint64_t(Arithmetic::add), flags, 4);
}

/// An exception's count of owners is the first word of the header in front of it.
void give_up_exception(const void* thrown) {
  constexpr std::size_t header_bytes = 128;
  if (thrown != nullptr) order_by(static_cast<const char*>(thrown) - header_bytes);
}

const void* exception_in_hand() {
  const std::exception_ptr current = std::current_exception();
  return *pointer_of<const void*>(word_of(&current));
}

/// Copies of a standard exception share its text, whose count lies just in front of it.
template <class Error>
void destroy_error(Error* error) {
  order_by(error->Error::what() - 8);
  error->Error::~Error();
}

void (*real_make_ready)(MakeReady*) = nullptr;

/// The state's status comes after its virtual table and its result, and a control block's two
/// counts after its virtual table.
void make_ready(MakeReady* request) {
  const std::shared_ptr<char> state = request->state.lock();
  if (state) order_by(state.get() + 16, releases);
  real_make_ready(request);
  if (!state) return;
  const char* const counts = pointer_of<const char*>(word_of(&state))[1] + 8;
  order_by(counts + 4);
  order_by(counts);
}

/// To move an iterator may read any link of the tree, and every change writes to its header.
void read_tree_of(const TreeNode* node) {
  read(*node);
  const auto is_header = [](const TreeNode* each) {
    return each->_M_parent == nullptr ||
           (each->_M_color == std::_S_red && each->_M_parent->_M_parent == each);
  };
  for (int height = 0; height < 128 && !is_header(node); ++height) node = node->_M_parent;
  read(node->_M_color);
}

/// A change of links beside a node writes it and both its neighbours.
void relink(ListNode* node) {
  written(*node);
  written(node->_M_prev->_M_next);
  written(node->_M_next->_M_prev);
}

void relink_before(ListNode* node) { written(written(node->_M_prev)->_M_next); }

void add_tree_calls(Table& table) {
  table.add(
      "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base "
      "_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base",
      [](TreeNode* node) {
        read_tree_of(node);
        return std::_Rb_tree_increment(node);
      });
  table.add(
      "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base "
      "_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base",
      [](TreeNode* node) {
        read_tree_of(node);
        return std::_Rb_tree_decrement(node);
      });
  table.add("_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_",
            [](bool left, TreeNode* node, TreeNode* parent, TreeNode* header) {
              std::_Rb_tree_insert_and_rebalance(left, &written(*node), &written(*parent),
                                                 written(*header));
            });
  table.add("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_",
            [](TreeNode* node, TreeNode* header) {
              return std::_Rb_tree_rebalance_for_erase(&written(*node), written(*header));
            });
}

void add_list_calls(Table& table) {
  table.add("_ZNSt8__detail15_List_node_base7_M_hookEPS0_", [](ListNode* node, ListNode* next) {
    relink_before(next);
    written(*node)._M_hook(next);
  });
  table.add("_ZNSt8__detail15_List_node_base9_M_unhookEv", [](ListNode* node) {
    relink(node);
    node->_M_unhook();
  });
  table.add("_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_",
            [](ListNode* next, ListNode* first, ListNode* last) {
              for (ListNode* each : {next, first, last}) relink_before(each);
              next->_M_transfer(first, last);
            });
  table.add("_ZNSt8__detail15_List_node_base4swapERS0_S1_", [](ListNode* one, ListNode* other) {
    relink(one);
    relink(other);
    ListNode::swap(*one, *other);
  });
  table.add("_ZNSt8__detail15_List_node_base10_M_reverseEv", [](ListNode* head) {
    for (ListNode* each = written(*head)._M_next; each != head;) each = written(*each)._M_next;
    head->_M_reverse();
  });
}

std::istream& consumed(std::istream& stream) {
  if (stream.rdbuf() != nullptr) written(*stream.rdbuf());
  return stream;
}

/// Its characters are written even if it needs no more room.
std::string& refilled(std::string& text) {
  note(text.data(), 1, Touch::write);
  return written(text);
}

/// These are no templates for `char`, so they are never compiled with the program.
void add_input_calls(Table& table) {
  using Stream = std::istream;
  table.add(
      "_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_"
      "RNSt7__cxx1112basic_stringIS4_S5_T1_EES4_",
      [](Stream& stream, std::string& line, char end) {
        return &std::getline(consumed(stream), refilled(line), end);
      });
  table.add(
      "_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_"
      "RNSt7__cxx1112basic_stringIS4_S5_T1_EE",
      [](Stream& stream, std::string& word) { return &(consumed(stream) >> refilled(word)); });
  table.add("_ZNSi7getlineEPclc", [](Stream& stream, char* line, std::streamsize size, char end) {
    note(line, size, Touch::write);
    return &consumed(stream).getline(line, size, end);
  });
  table.add("_ZNSi6ignoreEl",
            [](Stream& stream, std::streamsize most) { return &consumed(stream).ignore(most); });
  table.add("_ZNSi6ignoreEli", [](Stream& stream, std::streamsize most, int end) {
    return &consumed(stream).ignore(most, end);
  });
}

}  // namespace

void add_library_calls(Table& table) {
  add_input_calls(table);
  add_tree_calls(table);
  add_list_calls(table);
  table.add("_ZSt11_Hash_bytesPKvmm", [](const void* bytes, std::size_t size, std::size_t seed) {
    note(bytes, size, Touch::read);
    return std::_Hash_bytes(bytes, size, seed);
  });

  table.add("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv", [](void** pointer) {
    give_up_exception(written(*pointer));
    real_release(pointer);
  });
  table.add("__cxa_end_catch", [] {
    give_up_exception(exception_in_hand());
    abi::__cxa_end_catch();
  });
  table.add("_ZNSt13runtime_errorD1Ev _ZNSt13runtime_errorD2Ev", destroy_error<std::runtime_error>);
  table.add("_ZNSt11logic_errorD1Ev _ZNSt11logic_errorD2Ev", destroy_error<std::logic_error>);

  table.add("_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv", [](MakeReady* request) {
    real_set(request);
    real_make_ready = std::exchange(request->run, make_ready);
  });
}

}  // namespace poolproof::instrumented
