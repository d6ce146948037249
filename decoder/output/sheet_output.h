#pragma once

#include <string>
#include <utility>
#include <vector>

#include "output/sheet.h"
#include "output/units.h"
#include "stacks/model.h"

namespace tickprof {

/// The summary, then each sheet that has rows.
void print_for_people(const std::vector<Sheet>& sheets, const Model& model, const Units& units);

/// `format` is "json" or "csv". JSON has the summary's fields and `more` too; CSV holds only the
/// first sheet that has rows.
void print_for_programs(const std::vector<Sheet>& sheets, const Model& model,
                        const std::string& format, const Fields& more = {});

/// Writes rows as they come, for a table as long as the input. Its text is not fitted to the width.
class SheetStream {
 public:
  /// `widths` are those of the columns in text.
  SheetStream(Sheet sheet, std::vector<std::size_t> widths, const Model& model, std::string format,
              bool as_ticks)
      : sheet_(std::move(sheet)),
        widths_(std::move(widths)),
        model_(model),
        format_(std::move(format)),
        as_ticks_(as_ticks) {}

  void add(const Sheet::Row& row);
  void finish();

 private:
  void begin();
  void print_text(const Sheet::Row& row) const;

  Sheet sheet_;
  std::vector<std::size_t> widths_;
  const Model& model_;
  std::string format_;
  bool as_ticks_;
  bool begun_ = false;
};

}  // namespace tickprof
