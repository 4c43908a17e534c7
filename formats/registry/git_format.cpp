#include "minsalt/git.hpp"
#include "minsalt/job_options.hpp"
#include "registry/formats.hpp"

namespace minsalt::detail {
namespace {

PreparedJob prepare_git(const OptionValues& values) {
  const GitHead head = read_git_head();
  const GitCommit commit(head.object, *values.get("prefix"));
  PreparedJob prepared{commit.job()};
  apply_job_options(values, prepared.job, {"from", "to"});
  prepared.output = {[old_id = head.id](const ValidJob&, const Hit& hit) {
                       return old_id + '\t' + hit.digest.hex();
                     },
                     [](const ValidJob&, const Hit&) { return JsonFields{}; },
                     {{"ref", head.ref}, {"old_id", head.id}}};
  if (!values.get_flag("dry-run")) {
    prepared.apply_result = [head, commit](const SearchResult& result) {
      if (result.status == Status::found) replace_git_head(head, commit.object(result.hits.at(0)));
    };
  }
  return prepared;
}

}  // namespace

Format make_git_format() {
  return {.name = "git",
          .summary = "Give HEAD's commit an id with a chosen prefix; print the old id and the new",
          .groups = {{"Commit",
                      {{"prefix", "HEX", "The new id starts with these hex digits", true},
                       {"dry-run", "", "Print the ids, and leave the repository unchanged"}}},
                     get_job_option_group({"from", "to"})},
          .prepare = prepare_git,
          .uses_working_directory = true};
}

}  // namespace minsalt::detail
