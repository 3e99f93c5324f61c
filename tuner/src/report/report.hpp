#pragma once

#include <string>
#include <vector>

#include "record/record.hpp"
#include "report/document.hpp"

namespace pooltune::report {

/// The result first, then its explanation, then the measurements.
Document build_document(const Record& record);

/// For a terminal: wrapped at 100 columns, with aligned tables.
std::string to_text(const Document& document, bool use_colour = false);

std::string to_markdown(const Document& document);
/// A self-contained page, with `svg_plots` embedded.
std::string to_html(const Record& record, const std::vector<std::string>& svg_plots);
/// One row for each element of the record's main list, with the JSON's keys and units.
std::string to_csv(const Record& record);
/// An audit's findings as GitHub Actions workflow commands.
std::string to_annotations(const Record& record);

}  // namespace pooltune::report
