#include "cli/run_build.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>

#include "support/files.hpp"

namespace poolproof::cli {
namespace {

namespace fs = std::filesystem;

struct OutOfTime {};

struct Language {
  const char* name;      ///< For -x, and its group in the recipe.
  const char* variable;  ///< That names its compiler.
  const char* usual_compiler;
};

constexpr Language c_language{"c", "CC", "cc"};
constexpr Language cxx_language{"c++", "CXX", "c++"};

const Language& language_of(const fs::path& source) {
  return source.extension() == ".c" ? c_language : cxx_language;
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

void require_source(const fs::path& source) {
  if (access(source.c_str(), R_OK) != 0) refuse_file(source, std::strerror(errno));
  if (!is_regular_file(source)) refuse_file(source, "is not a regular file");
  if (source.extension() == ".o" || source.extension() == ".a" || source.extension() == ".so") {
    refuse_file(source, "is not a source; what is only to be linked goes after `--`");
  }
}

/// The words that ci/cmake/instrumented.cmake gives, by their group. Paths start from the file.
std::map<std::string, Words> read_recipe() {
  const fs::path path = shared_file("instrumented.txt");
  std::map<std::string, Words> recipe;
  std::ifstream lines(path);
  for (std::string group, word; lines >> group && std::getline(lines >> std::ws, word);) {
    const bool is_path = group == "include" || group == "library";
    recipe[group].push_back(is_path ? weakly_canonical(path.parent_path() / word).string() : word);
  }
  if (recipe["library"].empty() || !fs::exists(recipe["library"].front())) {
    throw BadInput(
        "the runtime of `run` is missing; on Linux with x86-64, build the target "
        "poolproof_instrumented, or install the component `instrumented`");
  }
  return recipe;
}

struct Compiler {
  Words words;
  std::string family;
  std::string version;
};

Compiler find_compiler(const Language& language, const Budget& budget) {
  const char* const set = std::getenv(language.variable);
  const std::string name = set != nullptr && !words_of(set).empty() ? set : language.usual_compiler;
  const bool one_path = contains(name, "/") && access(name.c_str(), X_OK) == 0;
  Compiler compiler{one_path ? Words{name} : words_of(name)};
  Command question{compiler.words};
  append(question.words, {"-dM", "-E", "-x", language.name, "/dev/null"});
  const auto [how, macros] = run_commands({question}, {"compiling"}, budget).front();
  if (how == Ended::How::stopped) throw OutOfTime();

  constexpr std::string_view version = "#define __VERSION__ \"";
  if (how != Ended::How::well || !contains(macros, version)) {
    pass_on(macros);
    throw BadInput(fmt::format("the compiler {} {}; install gcc or clang, or set {}", quote(name),
                               how == Ended::How::unstarted ? "was not found" : "does not work",
                               language.variable));
  }
  if (!contains(macros, "#define __x86_64__ ") || !contains(macros, "#define __linux__ ")) {
    throw BadInput(fmt::format("`run` needs Linux on x86-64, and {} compiles for another machine",
                               quote(name)));
  }
  const std::size_t start = macros.find(version) + version.size();
  compiler.version = macros.substr(start, macros.find('"', start) - start);
  compiler.family = compiler_families.at(contains(macros, "#define __clang__ ") ? 1 : 0);
  return compiler;
}

class Builder {
 public:
  Builder(const Sources& sources, const ScratchFolder& folder, int jobs, const Budget& budget)
      : sources_(sources), folder_(folder), jobs_(jobs), budget_(budget) {}

  Built build() {
    for (const std::string& source : sources_.files) require_source(source);
    for (const std::string& source : sources_.files) {
      const Language& language = language_of(source);
      if (!compilers_.contains(&language)) compilers_[&language] = find_compiler(language, budget_);
    }
    recipe_ = read_recipe();
    compile();
    return link(compilers_.at(compilers_.contains(&cxx_language) ? &cxx_language : &c_language));
  }

 private:
  [[nodiscard]] std::string object_of(std::size_t index) const {
    return folder_ / fmt::format("{}-{}.o", index, fs::path(sources_.files[index]).stem().string());
  }

  /// The user's flags may undo a language's defaults, but nothing that the checker relies on.
  Command compilation(std::size_t index, const Words& more) {
    const std::string& source = sources_.files[index];
    const Language& language = language_of(source);
    const Compiler& compiler = compilers_.at(&language);
    Words words = compiler.words;
    append(words, recipe_[language.name]);
    append(words, recipe_[compiler.family + "-quiet"]);
    for (const std::string& flag : sources_.flags) {
      const bool other_standard =
          flag.starts_with("-std=") && contains(flag, "++") != (&language == &cxx_language);
      if (!other_standard) words.push_back(flag);
    }
    for (const std::string& folder : recipe_["include"]) append(words, {"-isystem", folder});
    append(words, recipe_["compile"]);
    append(words, recipe_[compiler.family]);
    append(words, recipe_[compiler.family + '-' + language.name]);
    append(words, more);
    const bool like_a_flag = source.starts_with('-') || source.starts_with('@');
    // The language comes last, or it would be that of the libraries among the flags too.
    append(words, {"-x", language.name});
    append(words, {"-c", like_a_flag ? "./" + source : source, "-o", object_of(index)});
    return {words};
  }

  std::vector<Ended> run(const std::vector<Command>& commands) {
    std::vector<Ended> ends = run_commands(commands, {"compiling", jobs_}, budget_);
    if (budget_.spent()) throw OutOfTime();
    return ends;
  }

  void compile() {
    std::vector<Command> commands;
    for (std::size_t i = 0; i < sources_.files.size(); ++i) commands.push_back(compilation(i, {}));
    std::vector<Ended> ends = run(commands);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      // Without its builtins, a compiler takes an undeclared `malloc` to return an int.
      if (contains(ends[i].output, "[-Wimplicit-function-declaration]")) {
        ends[i] = run({compilation(i, recipe_["undeclared"])}).front();
      }
      if (ends[i].how == Ended::How::well) continue;
      pass_on(ends[i].output);
      refuse_file(sources_.files[i], "does not compile");
    }
  }

  /// Of an inline function's copies the linker keeps the first, so the instrumented ones lead.
  Built link(const Compiler& compiler) {
    const fs::path program = folder_ / "program";
    const fs::path library = recipe_["library"].front();
    Words words = compiler.words;
    for (std::size_t i = 0; i < sources_.files.size(); ++i) words.push_back(object_of(i));
    append(words, recipe_[compiler.family + "-quiet"]);
    append(words, recipe_["link"]);
    append(words, {library, "-Xlinker", "-rpath", "-Xlinker", library.parent_path()});
    append(words, sources_.flags);
    append(words, recipe_["last"]);
    append(words, {"-o", program});
    const Ended ended = run({{words, {{"LC_ALL", "C"}}}}).front();
    if (ended.how == Ended::How::well) return {program, compiler.family, compiler.version};
    if (contains(ended.output, "undefined reference to `main'")) {
      throw BadInput("none of the sources defines `main`");
    }
    pass_on(ended.output);
    throw BadInput("the program does not link; give all its sources, and its libraries after `--`");
  }

  const Sources& sources_;
  const ScratchFolder& folder_;
  int jobs_;
  const Budget& budget_;
  std::map<const Language*, Compiler> compilers_;
  std::map<std::string, Words> recipe_;
};

}  // namespace

Built build_program(const Sources& sources, const ScratchFolder& folder, int jobs,
                    const Budget& budget) try {
  return Builder(sources, folder, jobs, budget).build();
} catch (const OutOfTime&) {
  return {.family = "uncompiled"};
}

}  // namespace poolproof::cli
