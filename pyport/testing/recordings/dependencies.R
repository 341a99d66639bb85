# Notes R's contact with the world outside it, while a test is recorded.
#
# R's own code gets there only through an .Internal or a package's native routine. Each call of one
# is found by reading R's functions, and is harmless, or followed, or else refuses the recording.
# Of a further package's compiled code, only the files that it is handed can be followed.

local(envir = .pyport, dependencies <- local({
  harmless_packages <- c("datasets", "graphics", "grid", "methods", "splines", "stats", "stats4")

  # These compute, or change R alone, or use a connection, which was followed when it was made.
  harmless <- utils::glob2rx(scan(what = "", quiet = TRUE, text = "
    .add* .dflt* .getRestart .invokeRestart .signalCondition La_* POSIXlt2Date Date2POSIXlt
    Cstack_info Encoding NextMethod R.home RNGkind Recall Sys.getlocale Sys.localeconv Sys.setenv
    Sys.setlocale Sys.sleep Sys.unsetenv Version abbreviate activeBindingFunction adist agrep*
    all.names anyDuplicated aperm aregexec args array as.* asCharacterFactor asplit assign atan2
    attach backsolve balancePOSIXlt basename bc* bessel* beta bincode bindingIs* bindtextdomain
    bitwise* body* browser* builtins capabilities* cat cbind charToRaw charmatch chartr choose
    clearPushBack close col* commandArgs comment* compareNumericVersion compile* complex copyDFattr
    curlVersion debug* delayedAssign deparse det_ge_real detach diag dirname disassemble do.call
    dput drop dump duplicated eSoftVersion eapply enableJIT encodeString endsWith env* eval exists
    file.path findInterval flush formals format* gc* get get0 getAllConnections getConnection
    getLoadedDLLs getNamespace* getOption getRegistered* getSymbolInfo getVarsFromFrame getconst
    geterrmessage gettext getwd gregexpr grep* growconst gsub gzcon iconv icu* identical
    importIntoEnv inherits intTo* internalsID interruptsSuspended is.* isIncomplete isNamespaceEnv
    isOpen isRegisteredNamespace isSeekable isatty isdebugged islistfactor l10n_info lapply
    lazyLoadDBflush lbeta lchoose lengths list2env load*FromConn2 lock* ls make* mapply match*
    matrix max.col mean mem* merge mget mkCode nchar new.env ngettext numTo* open options order
    packBits parent.* parse paste* pcre_config pmatch pmax pmin polyroot pretty print* prmatrix
    psigamma psort pushBack* putconst qr_* qsort quit radixsort rank rapply raw* rbind readBin
    readChar readDCF readLines readline recordGraphics reg.finalizer regex* registerNamespace remove
    rep.int rep_len returnValue row* sample* saveToConn scan search seek sequence serialize*
    set.seed setEncoding setS4Object set*TimeLimit seterrmessage shortRowNames sink* sort* split
    sprintf startsWith std* stop str* sub substr* summary.connection sys.* t.default tabulate
    tempdir tempfile textConnection* tolower topenv toupper trace* truncate typeof tzone_name
    undebug unique unlist unlockBinding unregisterNamespace unserialize* utf8ToInt valid* vapply
    vector warning which* withVisible wrap_meta writeBin writeChar writeLines

    C_*hash*_Ext C_charClass C_countfields C_flushconsole C_objectSize C_octsize C_readtablehead
    C_typeconvert C_tzcode_type C_writetable C_Renctest C_check_nonASCII* C_delim_match C_deparseRd
    C_doTabExpand C_getfmts C_nonASCII C_parseLatex C_parseRd C_splitString C_next*Stream
    C_*FontInUse C_*Version C_R_CreateAtVector C_R_GAxisPars C_RGB2hsv C_cairoFT C_cairoProps
    C_chull C_col2rgb C_colors C_contourLines C_defineGroup C_devAskNewPage C_devUp C_devcap*
    C_devcontrol C_devcopy C_devcur C_devdisplaylist C_devholdflush C_devnext C_devoff C_devprev
    C_devset C_devsize C_gray C_hcl C_hsv C_palette* C_rgb C_setClipPath C_setMask C_setPattern
    C_*Snapshot C_useGroup
  "))

  # A package may read these for itself, as when it times its work. The test's code may not.
  about_the_machine <- c("Sys.getpid", "Sys.info", "Sys.time", "date")

  # Each takes the arguments that R passes to the routine of that name.
  looks <- function(paths, ...) use("text", paths)
  reads <- function(paths, ...) use("bytes", paths)
  writes <- function(paths, ...) use("write", paths)
  opens <- function(description, mode, ...) {
    way <- if (mode %in% c("r", "rt")) "text" else if (mode %in% c("", "rb")) "bytes" else "write"
    if (!identical(description, "")) use(way, description, connection = description)
  }
  followed <- list(
    file = opens, gzfile = opens, bzfile = opens, xzfile = opens, zstdfile = opens, url = opens,
    unz = function(description, ...) {
      use("bytes", sub(":[^:]*$", "", description), connection = description)
    },
    file.exists = looks, dir.exists = looks, file.access = looks, normalizePath = looks,
    path.expand = looks, setwd = looks, file.info = reads, C_Rmd5 = reads, C_Rsha256 = reads,
    list.files = function(path, pattern, all, full, recursive, ...) lists(path, recursive, all),
    list.dirs = function(path, full, recursive) lists(path, recursive),
    Sys.glob = function(patterns, ...) {
      fixed_part <- sub("[][*?{].*", "_", patterns)
      for (i in seq_along(patterns)) {
        lists(dirname(fixed_part[[i]]), grepl("[][*?{].*[/\\]", patterns[[i]]))
      }
    },
    file.create = writes, file.remove = writes, dir.create = writes, unlink = writes,
    Sys.chmod = writes, setFileTime = writes, C_PDF = writes, C_devCairo = writes,
    file.rename = function(from, to) writes(c(from, to)),
    file.append = function(to, from) copies(from, to),
    file.copy = function(from, to, ...) copies(from, to),
    C_unzip = function(archive, members, to, only_list, ...) copies(archive, if (!only_list) to),
    argument = function(text) quietly(use("argument", text))
  )
  lists <- function(folders, recursive, with_hidden = TRUE) {
    use(paste0(if (with_hidden) "all-", if (recursive) "tree" else "names"), folders)
  }
  copies <- function(from, to) {
    reads(c(from, list.files(from, all.files = TRUE, full.names = TRUE, recursive = TRUE)))
    lists(from[dir.exists(from)], recursive = TRUE)
    writes(to)
  }

  # What has happened since the last report.
  uses <- new.env()
  variables <- character()
  refused <- character()
  children_seconds <- NA # What ended processes had run for until then. NA if it tells nothing.
  is_watching <- FALSE

  use <- function(way, paths, connection = NULL) {
    if (!is.character(paths)) {
      return()
    }
    for (path in path.expand(sub("^file://(/(?=.:))?", "", paths[!is.na(paths)], perl = TRUE))) {
      entry <- list(way = way, folder = getwd(), path = path, connection = connection)
      key <- paste(way, entry$folder, path, !is.null(connection))
      if (is.null(uses[[key]])) uses[[key]] <- c(entry, state = state_of(entry))
    }
  }

  # A change in this shows a write that went unseen, as by compiled code or by open(con, "w").
  state_of <- function(entry) {
    is_absolute <- grepl("^([/\\\\]|[A-Za-z]:)", entry$path)
    path <- if (is_absolute) entry$path else file.path(entry$folder, entry$path)
    info <- suppressWarnings(file.info(path, extra_cols = FALSE))
    if (isFALSE(info$isdir)) sprintf("%.0f %a", info$size, unclass(info$mtime)) else "no file"
  }

  # Shown each call of a routine that is not harmless, with its arguments if it is followed.
  note <- function(routine, caller, ...) {
    if (!is_watching) {
      return()
    }
    is_watching <<- FALSE
    on.exit(is_watching <<- TRUE)
    frames <- callers(sys.parent())
    if (any(vapply(frames, is_a_packages_own_affair, NA))) {
      if (routine %in% c("pipe", "system")) children_seconds <<- NA
      return()
    }
    is_understood <- if (routine %in% about_the_machine) {
      is_called_by_a_package(frames, caller)
    } else if (routine == "Sys.getenv") {
      if (!is_called_by_a_package(frames, caller)) variables <<- union(variables, paste(..1))
      length(..1) > 0 # With no names, it reads them all.
    } else {
      routine %in% names(followed) && !inherits(quietly(followed[[routine]](...)), "error")
    }
    if (!is_understood) refused <<- union(refused, caller)
  }

  # Shown each argument of a further package's compiled code, in which one text may name a file.
  note_argument <- function(value) {
    if (is_watching && is.character(value) && length(unclass(value)) == 1) {
      note("argument", "", as.vector(unclass(value)))
    }
    value
  }

  quietly <- function(code) tryCatch(suppressWarnings(code), error = identity)

  # A frame's number, its caller's, and so on. An argument belongs to the frame that wrote it.
  callers <- function(frame) {
    parents <- sys.parents()
    frames <- frame
    while (parents[[frame]] > 0 && parents[[frame]] < frame) {
      frame <- parents[[frame]]
      frames <- c(frames, frame)
    }
    frames
  }

  # Loading, for which the settings stand; counting cores; and dating a file, as source() does.
  is_a_packages_own_affair <- function(frame) {
    f <- sys.function(frame)
    if (identical(f, .getNamespace("parallel")$detectCores) || identical(f, file.mtime)) {
      return(is_called_by_a_package(callers(frame), c("detectCores", "file.mtime")))
    }
    identical(f, loadNamespace) || identical(f, attachNamespace) || identical(f, library)
  }

  # By name, that is: lapply(names, Sys.getenv) is the doing of whoever called lapply.
  is_called_by_a_package <- function(frames, names) {
    length(frames) > 1 && any(names %in% all.names(sys.call(frames[[1]])[[1]])) &&
      isNamespace(topenv(sys.frame(frames[[2]]), NULL)) &&
      !identical(sys.function(frames[[2]]), Sys.Date)
  }

  # The code, with a note before each call of `routines`. The note adds no frame above the call,
  # and its arguments are evaluated where they were, so that R behaves as it did.
  with_notes <- function(code, routines, caller) {
    if (!is.call(code) || !any(all.names(code) %in% routines)) {
      return(code)
    }
    parts <- as.list(code)
    is_internal <- identical(parts[[1]], quote(.Internal))
    target <- if (is_internal) as.list(parts[[2]]) else if (is_native(code)) parts[-1]
    routine <- deparse(target[[1]])[[1]]
    if (!routine %in% routines) {
      return(as.call(lapply(parts, with_notes, routines, caller)))
    }
    arguments <- if (routine %in% c(names(followed), "Sys.getenv")) unname(target[-1])
    noting <- c(quote(forceAndCall), length(arguments) + 2, note, routine, caller, arguments)
    call("{", as.call(noting), code)
  }

  with_arguments_noted <- function(code) {
    if (!is.call(code) || !any(all.names(code) %in% native_callers)) {
      return(code)
    }
    parts <- lapply(as.list(code), with_arguments_noted)
    for (i in if (is_native(code)) seq_along(parts)[-(1:2)]) {
      is_computed <- is.call(parts[[i]]) || (is.name(parts[[i]]) && !parts[i] %in% c("...", ""))
      if (is_computed) parts[[i]] <- call("forceAndCall", 1, note_argument, parts[[i]])
    }
    as.call(parts)
  }

  native_callers <- c(".C", ".Call", ".External", ".External2", ".Fortran")
  is_native <- function(code) is_call_to(code, native_callers)

  watch_shipped <- function(package, ...) {
    routines <- c(builtins(internal = TRUE), ls(asNamespace(package), pattern = "^C_"))
    routines <- grep(paste(harmless, collapse = "|"), routines, value = TRUE, invert = TRUE)
    rewrite(package, function(code, name) {
      words <- all.names(code)
      called <- c(words[which(words == ".Internal") + 1], words[startsWith(words, "C_")])
      with_notes(code, intersect(called, routines), name)
    })
  }

  watch_further <- function(package, ...) {
    if (length(asNamespace(package)$.__NAMESPACE__.$DLLs)) {
      rewrite(package, function(code, name) with_arguments_noted(code))
    }
  }

  # Changes the body of each of a package's functions.
  rewrite <- function(package, change) {
    namespace <- asNamespace(package)
    for (name in names(namespace)) {
      original <- if (!bindingIsActive(name, namespace)) namespace[[name]]
      if (typeof(original) != "closure" || is.object(original)) next
      code <- change(body(original), name)
      if (identical(code, body(original))) next
      watched <- original
      body(watched) <- code
      attributes(watched) <- attributes(original)
      if (package == "base") watched <- compiled(watched)
      replace_function(package, name, watched)
    }
  }

  installation <- normalizePath(c(R.home(), R.home("share"), .libPaths()), "/", mustWork = FALSE)

  # The system's own count, which shows a program that compiled code ran. Windows has none.
  seconds_of_children <- function() sum(proc.time()[c("user.child", "sys.child")])

  # Starts the watch, and gives the folders that are R's own.
  start <- function() {
    children_seconds <<- seconds_of_children()
    temporary <- list(tempdir(), normalizePath(tempdir(), "/"))
    is_watching <<- TRUE
    list(libraries = as.list(installation), temporary = temporary)
  }

  report <- function() {
    is_watching <<- FALSE
    on.exit(is_watching <<- TRUE)
    entries <- lapply(mget(sort(names(uses), method = "radix"), uses), function(entry) {
      if (entry$state != state_of(entry)) entry$way <- "write"
      entry
    })
    entries <- Filter(function(entry) entry$way != "argument" || entry$state != "no file", entries)
    # While its connection lasts, a later call may read the file.
    connections <- vapply(getAllConnections(), function(n) summary.connection(n)$description, "")
    lasting <- Filter(function(entry) any(entry$connection %in% connections), entries)
    packages <- sort(setdiff(loadedNamespaces(), "base"), method = "radix")
    on.exit(add = TRUE, {
      uses <<- list2env(lasting)
      variables <<- refused <<- character()
      children_seconds <<- seconds_of_children()
    })
    list(
      uses = unname(lapply(entries, function(entry) c(entry$way, entry$folder, entry$path))),
      variables = as.list(variables),
      refused = as.list(c(
        sprintf("called %s()", refused),
        if (isTRUE(seconds_of_children() > children_seconds)) "ran another program"
      )),
      packages = as.list(vapply(packages, getNamespaceInfo, "", "path"))
    )
  }

  # What most tests call is compiled here, or R would compile it again in each.
  compiled <- compiler::cmpfun
  for (name in ls()) if (is.function(get(name))) assign(name, compiled(get(name)))

  shipped <- rownames(utils::installed.packages(.Library, priority = "base", noCache = TRUE))
  for (package in setdiff(list.files(.libPaths()), harmless_packages)) {
    watch <- if (package %in% shipped) watch_shipped else watch_further
    if (isNamespaceLoaded(package)) watch(package) else setHook(packageEvent(package), watch)
  }
  gc() # Or each fork would have to, and would copy all of R's memory as it did.
  environment()
}))
