# Recomputes this study's headline from the tables beside it, without Laconic. It needs base R alone.
#
#     Rscript headline.R [FOLDER] > headline.csv
#
# Ladder and steered studies get the factor at equal accuracy, fixed-level studies the thresholds and their factor, and
# cross-tests each observer's accuracy. Intervals and verdicts are left to Laconic. headline.py does the same in Python.

# Under source(), the tables are looked for in the working directory. Rscript writes a space in its path as ~+~.
script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
folder <- c(commandArgs(trailingOnly = TRUE), dirname(script), ".")[1]
IMAGE <- c("photo", "reduction", "origin")

read <- function(name) {
  table <- read.csv(file.path(folder, paste0(name, ".csv")), colClasses = "character", na.strings = character(), check.names = FALSE)
  names(table)[1] <- gsub("[^a-z_]", "", names(table)[1], useBytes = TRUE) # the byte order mark
  typed <- setdiff(names(table), c("observer", "reduction", "origin", "label", "answer"))
  table[typed] <- lapply(table[typed], type.convert, as.is = TRUE)
  table
}

by_observer <- function(table, row_of) {
  do.call(rbind, lapply(unique(table$observer), function(name) row_of(name, table[table$observer == name, ])))
}

equal_accuracy <- function(design, frames, trials, scores) by_observer(scores, function(observer, own) {
  # A row for each photo and a column for each frame after the void. A short ladder repeats its original.
  own <- own[order(own$step), ]
  ladders <- split(seq_len(nrow(own)), own$photo)
  width <- max(1, own$step)
  place <- do.call(rbind, lapply(ladders, function(ladder) ladder[pmin(1 + seq_len(width), length(ladder))]))
  highest <- do.call(rbind, lapply(seq_along(ladders), function(row) cummax(own$confidence[place[row, ]])))
  paired <- trials[trials$photo %in% own$photo, ]
  times_shown <- as.vector(table(factor(paired$photo, names(ladders))))
  cautions <- c(-Inf, sort(highest)[1 + floor((length(highest) - 1) * (1:50 / 50))])
  sums <- sapply(cautions, function(caution) {
    guess <- place[cbind(seq_along(ladders), pmin(1 + rowSums(highest <= caution), width))]
    c(sum(times_shown * own$right[guess]), sum(times_shown * own$right[guess] * own$log[guess]))
  })
  hits <- sums[1, ]
  logs <- sums[2, ]
  wanted <- sum(paired$recognised)
  factor <- NA
  if (wanted > 0 && wanted <= max(hits)) {
    # The least caution that is as accurate as people, mixed with the one before so that it is exactly so.
    at <- which(hits >= wanted)[1]
    need <- if (at > 1) approx(hits[at - 1:0], logs[at - 1:0], wanted)$y / wanted else logs[1] / hits[1]
    factor <- exp(need - mean(paired$log[paired$recognised]))
  }
  data.frame(
    observer, measure = design$measure, trials = nrow(paired), people_accuracy = mean(paired$recognised),
    factor, is_bound = wanted > 0 && wanted < hits[1]
  )
})

# The midpoint of a logistic from chance to a free ceiling, whether it is a bound, and the ceiling.
threshold <- function(judged, frames, chance) {
  shown <- range(tapply(frames$log, frames$origin, mean))
  points <- sort(unique(frames$log))
  if (length(points) > 32) { # near amounts share their mean
    points <- as.vector(tapply(frames$log, round((frames$log - points[1]) / diff(range(points)) * 31), mean))
  }
  place <- 1 + findInterval(judged$log, head(points, -1) + diff(points) / 2, left.open = TRUE)
  hits <- tabulate(place[judged$right], length(points))
  count <- tabulate(place, length(points))
  if (sum(count > 0) < 3 || diff(shown) == 0) return(list(threshold = NA, bound = "", ceiling = NA))
  if (min(pbinom(cumsum(rev(hits)) - 1, cumsum(rev(count)), chance, lower.tail = FALSE)) >= 0.01 / 3) {
    return(list(threshold = exp(shown[2]), bound = "at_least", ceiling = NA)) # no better than guessing
  }
  x <- (points - shown[1]) / diff(shown)
  misfit <- function(fit) { # a midpoint, a log slope and a height
    p <- chance + (1 - chance) * fit[3] * plogis(exp(fit[2]) * (x - fit[1]))
    -sum(hits * log(p) + (count - hits) * log1p(-p))
  }
  gradient <- function(fit) { # exact, since with few trials the misfit is too flat for the optimiser's own estimate
    rise <- plogis(exp(fit[2]) * (x - fit[1]))
    p <- chance + (1 - chance) * fit[3] * rise
    steepness <- fit[3] * exp(fit[2]) * rise * (1 - rise)
    (1 - chance) * colSums(cbind(-steepness, steepness * (x - fit[1]), rise) * ((count - hits) / (1 - p) - hits / p))
  }
  upper <- c(1.5, log(6 / median(diff(x))), 1 - 1e-6)
  slopes <- pmin(log(c(3, 6, 12, 25, 50)), upper[2])
  grid <- unname(as.matrix(expand.grid(seq(-0.3, 1.3, 0.1), slopes, c(0.1, 0.3, 0.5, 0.7, 0.85, 0.97))))
  start <- grid[which.min(apply(grid, 1, misfit)), ]
  lower <- c(-0.5, log(2), 0.01)
  fit <- optim(start, misfit, gradient, method = "L-BFGS-B", lower = lower, upper = upper, control = list(factr = 1))$par
  list(
    threshold = exp(shown[1] + min(max(fit[1], 0), 1) * diff(shown)),
    bound = if (fit[1] < 0) "at_most" else if (fit[1] > 1) "at_least" else "",
    ceiling = chance + (1 - chance) * fit[3]
  )
}

# Machines are scored on people's own trials. Until there are five people, on every frame and with no factor.
thresholds <- function(design, frames, trials, scores) by_observer(both(trials, scores), function(observer, own) {
  people <- list(threshold = NA, bound = "")
  if (length(unique(trials$session)) >= 5 && observer != design$participants) {
    people <- threshold(merge(trials, own[IMAGE]), frames, 1 / design$classes)
    own <- merge(own, trials[IMAGE])
  }
  found <- threshold(own, frames, 1 / design$classes)
  factor <- if (found$bound != "" && found$bound == people$bound) NA else found$threshold / people$threshold
  opposite <- switch(people$bound, at_most = "at_least", at_least = "at_most", "")
  factor_bound <- if (is.na(factor)) "" else if (found$bound != "") found$bound else opposite
  data.frame(observer, measure = design$measure, found, factor, factor_bound)
})

accuracies <- function(design, frames, trials, scores) {
  judged <- both(trials, scores)
  judged <- judged[!(judged$levels %in% 1 | judged$width * judged$height == 1), ] # without blanks
  by_observer(judged, function(observer, own) {
    counts <- table(own$origin)
    data.frame(origin = names(counts), observer, judgements = c(counts), accuracy = c(tapply(own$right, own$origin, mean)))
  })
}

both <- function(trials, scores) {
  shared <- intersect(names(trials), names(scores))
  rbind(trials[shared], scores[shared])
}

frames <- subset(read("frames"), role == "main")
trials <- subset(read("trials"), counted & outcome != "abandoned")
scores <- merge(merge(read("machine_scores"), frames), read("photos")[c("photo", "label")])
settings <- read("headline-settings")
trials$observer <- rep(settings$participants[1], nrow(trials))
trials$right <- trials$answer == trials$label
scores$right <- scores$answer == scores$label

headline <- do.call(rbind, lapply(seq_len(nrow(settings)), function(row) {
  design <- settings[row, ]
  own <- lapply(list(frames, trials, scores), function(table) {
    table$log <- log(as.numeric(table[[design$column]]))
    table[table$reduction == design$reduction, ]
  })
  rows <- do.call(switch(design$kind, fixed = thresholds, cross_test = accuracies, equal_accuracy), c(list(design), own))
  if (!is.null(rows)) data.frame(reduction = design$reduction, rows, simulated = design$simulated)
}))
if (is.null(headline)) stop("The tables hold nothing to compare yet.", call. = FALSE)
write.csv(headline, row.names = FALSE, na = "")
