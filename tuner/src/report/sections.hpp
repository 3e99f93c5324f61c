#pragma once

// The sections of a report. Each function appends blocks to `document`.
#include "domain/prediction.hpp"
#include "domain/recommendation.hpp"
#include "domain/topology.hpp"
#include "record/record.hpp"
#include "report/document.hpp"

namespace pooltune::report {

void add_topology(Document& document, const Topology& topology);

void add_recommendation(Document& document, const Recommendation& recommendation, const Record& record);
/// Requires `recommendation.goal`.
void add_goal(Document& document, const Recommendation& recommendation, const Record& record);
/// Adds nothing without an `unverified_explanation`.
void add_unverified_warning(Document& document, const Recommendation& recommendation);

/// The summaries of `recommendation.workload`, their failures, and how they were measured.
void add_trials(Document& document, const Recommendation& recommendation, const Record& record);
/// One warning for all failed attempts whose configuration succeeded on a retry. The summaries omit those attempts.
void add_retry_warning(Document& document, const Record& record);

void add_prediction(Document& document, const Prediction& prediction, const Record& record);
void add_fit(Document& document, const Fit& fit);
void add_audit(Document& document, const Record& record);
void add_contrasts(Document& document, const Record& record);
void add_comparisons(Document& document, const Record& record);
void add_thread_groups(Document& document, const Record& record);

/// What the search showed: its confidence or what remains open, and how the curve ends.
void add_search_evidence(Document& document, const Recommendation& recommendation);

}  // namespace pooltune::report
