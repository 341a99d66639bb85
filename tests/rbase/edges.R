# Where R's own decisions flip: two of the generator's outputs that differ by 1, found by bisection.

# Tempering is linear over bits, so `basis`, which undoes it for each single bit, undoes it for all.
untempered <- function(word, basis) Reduce(bitwXor, basis[word %/% 2^(0:31) %% 2 == 1], 0L)

# Each row of `words` is a draw's first outputs. It gives a row if `other` in the place of one of
# them changes how many the draw uses, or its count. `choice`, from 0 to 1, picks the place.
edges <- function(draw, words, choice, other, basis) {
  set.seed(1)
  seed <- replace(.Random.seed, 2, 1L)
  outcome <- function(seed) {
    assign(".Random.seed", seed, globalenv())
    list(value = draw(), used = .Random.seed[2] - 1L)
  }
  alike <- function(a, b) a$used == b$used && (is.double(a$value) || a$value == b$value)

  found <- NULL
  for (i in seq_len(nrow(words))) {
    seed[3 + seq_len(ncol(words))] <- sapply(words[i, ], untempered, basis)
    first <- outcome(seed)
    place <- ceiling(choice[i] * min(first$used, ncol(words)))
    at <- function(word) outcome(replace(seed, 3 + place, untempered(word, basis)))
    near <- words[i, place]
    far <- other[i]
    if (alike(at(far), first)) next
    while (abs(near - far) > 1) {
      middle <- (near + far) %/% 2
      if (alike(at(middle), first)) near <- middle else far <- middle
    }
    for (word in c(near, far)) {
      found <- rbind(found, c(row = i, place = place, word = word, unlist(at(word))))
    }
  }
  cases <- sprintf("%d:%d:%.0f", found[, "row"], found[, "place"], found[, "word"])
  list(
    cases = paste(cases, collapse = " "),
    used = paste(found[, "used"], collapse = " "),
    total = sum(found[, "value"])
  )
}
