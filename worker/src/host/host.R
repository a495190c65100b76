# Runs users' R methods for skewlab. protocol.rs describes what it reads and writes.
#
# Users' files get the global environment. The host looks past it, so they can mask nothing here.
local(envir = new.env(parent = baseenv()), {
  tags <- c(null = 0L, boolean = 1L, integer = 2L, number = 3L, text = 4L, list = 5L, table = 6L,
            matrix = 7L)
  most_warnings <- 3
  requests <- file("/dev/fd/3", "rb", raw = TRUE)
  replies <- file("/dev/fd/4", "wb", raw = TRUE)
  host_id <- Sys.getpid()
  setwd(commandArgs(trailingOnly = TRUE)[1])

  read_text <- function(bytes) {
    text <- rawToChar(readBin(requests, "raw", bytes))
    Encoding(text) <- "UTF-8"
    text
  }

  # A list of numbers, of texts or of flags is a vector, as R's functions expect.
  simplify <- function(items) {
    is_scalar <- function(item) is.atomic(item) && length(item) == 1 && is.null(dim(item))
    is_uniform <- length(unique(vapply(items, typeof, ""))) == 1
    if (is_uniform && all(vapply(items, is_scalar, TRUE))) unlist(items) else items
  }

  read_head <- function() {
    head <- readBin(requests, "integer", 3, size = 4)
    if (length(head) < 3) quit(save = "no")
    head
  }

  read_items <- function(count) lapply(seq_len(count), function(index) read_value())

  read_value <- function() {
    head <- read_head()
    size <- head[2]
    switch(names(tags)[head[1] + 1],
      null = NULL,
      boolean = size == 1,
      integer = as.numeric(read_text(size)),
      number = readBin(requests, "double"),
      text = read_text(size),
      list = simplify(read_items(size)),
      table = {
        table <- list()
        for (index in seq_len(size)) {
          key <- read_value()
          table[key] <- list(read_value())
        }
        table
      },
      matrix = matrix(readBin(requests, "double", size * head[3]), size, head[3], byrow = TRUE)
    )
  }

  write_reply <- function(number, items) {
    writeBin(c(tags[["list"]], length(items), number), replies)
    for (item in items) {
      if (is.character(item)) {
        bytes <- charToRaw(enc2utf8(item))
        writeBin(c(tags[["text"]], length(bytes), 0L), replies)
        writeBin(bytes, replies)
      } else {
        writeBin(c(tags[["matrix"]], dim(item)), replies)
        by_row <- t.default(item)
        attributes(by_row) <- NULL
        writeBin(by_row, replies)
      }
    }
    writeBin(c(tags[["null"]], 0L, number), replies)
    flush(replies)
  }

  refuse <- function(...) stop(errorCondition(paste0(...), class = "contract_error"))

  # Numbers by row, from a matrix, a data frame or a vector. A factor stands for its labels.
  as_matrix <- function(value) {
    if (is.factor(value)) value <- utils::type.convert(as.character(value), as.is = TRUE)
    if (is.data.frame(value) || isS4(value)) value <- as.matrix(value)
    if (!(is.numeric(value) || is.logical(value)) || length(dim(value)) > 2) {
      refuse("it returned a ", typeof(value), " where a vector or a matrix of numbers belongs")
    }
    if (!is.matrix(value)) value <- matrix(value)
    if (!is.double(value)) storage.mode(value) <- "double"
    value
  }

  seed_everything <- function(seed) set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")

  is_file <- function(place) grepl("\\.[Rr]$", place)
  place_of <- function(call) sub(":+[^:]*$", "", call)
  sourced <- character()
  targets <- new.env()

  find <- function(call) {
    place <- place_of(call)
    name <- sub(".*:", "", call)
    if (is_file(place) && !place %in% sourced) {
      source(place, keep.source = TRUE)
      sourced <<- c(sourced, place)
    }
    target <- get0(name, if (is_file(place)) globalenv() else asNamespace(place), "function", FALSE)
    if (is.null(target)) refuse(place, " has no function `", name, "`")
    target
  }

  # The packages that code names, and whether it can do without each.
  named_packages <- function(code) {
    if (!is.call(code) && !is.expression(code)) return(NULL)
    verb <- if (is.call(code) && is.name(code[[1]]) && length(code) > 1) as.character(code[[1]])
    named <- any(verb == c("library", "require", "::", ":::")) && !is.call(code[[2]]) &&
      !"character.only" %in% names(code)
    if (named) as.character(code[[2]]) else unlist(lapply(as.list(code), named_packages))
  }

  packages <- function(call) {
    files <- list.files(pattern = "\\.[Rr]$", recursive = TRUE)
    code <- do.call(c, lapply(files, parse, keep.source = FALSE))
    names <- c(character(), if (!is_file(place_of(call))) place_of(call), named_packages(code))
    is_guarded <- any(c("require", "requireNamespace") %in% all.names(code))
    version <- function(name) {
      if (!nzchar(system.file(package = name))) {
        if (is_guarded) return(NULL)
        refuse("there is no package called `", name, "`")
      }
      found <- utils::packageDescription(name)
      if (!identical(found$Priority, "base")) paste(name, found$Version)
    }
    paste(unlist(lapply(sort(unique(names), method = "radix"), version)), collapse = ", ")
  }

  # The functions of CRAN's usual packages that cross-validate or hold out rows.
  splitters <- c("cv.glmnet", "cv.gglasso", "cv.glm", "cv.ncvreg", "cv.tree", "cvrisk", "xgb.cv",
                 "lgb.cv", "train", "rfe", "createFolds", "createDataPartition", "tune", "tune.svm",
                 "tune.knn", "tune.rpart", "tune.randomForest", "best.svm", "tuneRF", "tuneRanger",
                 "tune_grid", "vfold_cv", "initial_split", "SuperLearner")

  # The names of the functions that code calls.
  called <- function(code) {
    if (!is.call(code)) return(NULL)
    head <- code[[1]]
    if (is.call(head) && as.character(head[[1]])[1] %in% c("::", ":::")) head <- head[[3]]
    c(if (is.name(head)) as.character(head), unlist(lapply(as.list(code), called)))
  }

  # The first of `splitters` that a user's function calls, itself or through their other functions.
  find_validator <- function(target) {
    names <- unique(called(body(target)))
    seen <- character()
    while (length(own <- setdiff(intersect(names, ls(globalenv())), seen))) {
      seen <- c(seen, own)
      helpers <- Filter(is.function, mget(own, globalenv()))
      names <- union(names, unlist(lapply(helpers, function(helper) called(body(helper)))))
    }
    found <- intersect(setdiff(names, seen), splitters)
    if (length(found)) paste0("`", found[1], "`") else ""
  }

  check_parameters <- function(stage, takes, args) {
    listed <- paste0("(", paste(takes, collapse = ", "), ")")
    # R also takes the start of a parameter's name.
    unknown <- Filter(function(name) !any(startsWith(takes, name)), names(args))
    if (length(unknown) && length(takes) && !"..." %in% takes) {
      refuse("it has no parameter `", unknown[1], "`, only ", listed)
    }
    if (stage == "metric" && !any(c("score", "probability", "predicted") %in% takes)) {
      refuse("a metric takes `y` and any of `score`, `probability` and `predicted`, and its ",
             "parameters are ", listed, "; call it from a function that has those names")
    }
  }

  # What a method may ask for. Rows that have no groups are each a group of their own.
  typed <- function(offers, rows) {
    found <- if (rows) list(categorical_features = integer(), groups = seq_len(rows)) else list()
    for (name in names(offers)) {
      values <- as.vector(offers[[name]])
      found[[name]] <- switch(name, score = , probability = values,
                              categorical_features = , groups = as.integer(values) + 1L,
                              as.integer(values))
    }
    found
  }

  # The data go by name, so that a traceback does not spell them out.
  invoke <- function(call, rows, args, seed, offers) {
    name <- sub(".*:", "", call)
    takes <- names(formals(targets[[call]]))
    offers <- offers[setdiff(intersect(names(offers), takes), names(args))]
    # The function has a scope of its own, since it may be called `score` or `groups` too.
    functions <- new.env(parent = globalenv())
    functions[[name]] <- targets[[call]]
    seeds <- if (any(c("seed", "...") %in% takes) && !"seed" %in% names(args)) list(seed = seed)
    data <- c(lapply(names(rows), as.name), sapply(names(offers), as.name, simplify = FALSE))
    scope <- list2env(c(rows, offers), parent = functions)
    eval(as.call(c(as.name(name), data, seeds, args)), scope)
  }

  known_packages <- new.env()
  model <- NULL
  model_seed <- 0L

  actions <- list(
    load = function(stage, call, args) {
      seed_everything(0L)
      targets[[call]] <- find(call)
      takes <- as.character(names(formals(targets[[call]])))
      check_parameters(stage, takes, args)
      if (is.null(known_packages[[call]])) known_packages[[call]] <- packages(call)
      validator <- if (is_file(place_of(call))) find_validator(targets[[call]]) else ""
      # session.rs reads these as an `Inspection`.
      list(known_packages[[call]], paste(takes, collapse = " "), "", validator, "0")
    },
    run = function(stage, call, args, seed, offers, x, y) {
      seed <- as.integer(seed)
      seed_everything(seed)
      rows <- if (missing(x)) list() else list(x = x, y = as.integer(y))
      result <- invoke(call, rows, args, seed, typed(offers, length(rows$y)))
      if (stage == "metric") return(list(as_matrix(if (is.null(result)) NaN else result)))
      if (stage == "model") {
        model <<- if (is.function(result)) list(predict = result) else result
        model_seed <<- seed
        return(list())
      }
      if (stage == "ranking") return(list(as_matrix(result)))
      if (!is.list(result) || is.data.frame(result)) {
        refuse("it must return `list(x, y)`, not a ", class(result)[1])
      }
      parts <- c("x", "y", if (stage == "generator") "informative")
      if (all(c("x", "y") %in% names(result))) result <- result[intersect(parts, names(result))]
      lapply(result, as_matrix)
    },
    predict = function(x) {
      seed_everything(model_seed)
      has <- function(name) is.list(model) && is.function(model[[name]])
      if (has("predict")) return(list("probability", as_matrix(model[["predict"]](x))))
      if (has("margin")) return(list("margin", as_matrix(model[["margin"]](x))))
      refuse("it must return a function, or a list with the function `predict` or `margin`")
    },
    importance = function() {
      if (is.null(model[["importance"]])) list() else list(as_matrix(model[["importance"]]))
    }
  )

  # The cause on the first line, then the calls below the host's own.
  explain <- function(error, calls) {
    if (inherits(error, "contract_error")) return(conditionMessage(error))
    lines <- vapply(calls, function(call) deparse(call, nlines = 1)[1], "")
    host <- max(0, which(grepl("^(eval\\(as\\.call|actions\\[\\[|eval\\(ei, envir)", lines)))
    shown <- which(seq_along(lines) > host & !grepl("^(\\.handleSimpleError|h\\(|\\(function)", lines))
    where <- function(call) {
      line <- utils::getSrcLocation(call)
      if (is.null(line)) "" else paste0(" at ", utils::getSrcFilename(call), ":", line)
    }
    frames <- paste0("  ", lines[shown], vapply(calls[shown], where, ""), recycle0 = TRUE)
    heading <- if (length(frames)) "Traceback (most recent call last):"
    paste(c(paste("Error:", conditionMessage(error)), heading, utils::tail(frames, 20)), collapse = "\n")
  }

  # R gives these errors no class of their own. process.rs has it write them in English.
  is_exhaustion <- function(error) {
    signs <- c("cannot allocate", "could not allocate", "memory exhausted", "memory limit",
               "bad_alloc", "connections are in use", "too many open files", "unable to fork")
    any(grepl(paste(signs, collapse = "|"), substr(conditionMessage(error), 1, 1000), TRUE))
  }

  answer <- function(request) {
    raised <- character()
    calls <- list()
    record <- function(warning) {
      raised <<- union(raised, substr(sub("\n.*", "", conditionMessage(warning)), 1, 200))
      tryInvokeRestart("muffleWarning")
    }
    act <- function(...) actions[[request[[1]]]](...)
    tryCatch({
      result <- withCallingHandlers(do.call(act, request[-1]), warning = record,
                                    error = function(error) calls <<- sys.calls())
      shown <- raised[seq_len(min(length(raised), most_warnings))]
      c(list("ok", paste0("Warning: ", shown, collapse = "\n", recycle0 = TRUE)), result)
    }, error = function(error) {
      list(if (is_exhaustion(error)) "exhausted" else "failed", "", explain(error, calls))
    })
  }

  repeat {
    head <- read_head()
    request <- read_items(head[2])
    reply <- answer(request)
    # A child that the method forked must not reply. `quit` would remove the host's temporary files.
    if (Sys.getpid() != host_id) tools::pskill(Sys.getpid(), tools::SIGKILL)
    write_reply(head[3], reply)
  }
})
