"""What each call really changed, whatever program did it, and the versions that put it back.

Each project has a folder of its own in the state folder, with a database, copies and links to git's objects.

    journal      what the pipeline calls
    project      one project's journal, whose work runs on one thread (lane)
    recording    opens and closes calls; `tracker` looks at the disk for them
    tree         keeps the manifest in step with the disk, and logs each difference as a transition
    postponed    changed files that wait to be read, so that other sessions need not
    attribution  turns the transitions of a stretch of time into a call's changes
    activity     whether a session has changed anything; `authors` says which session changed a file
    space        one cap for all projects' copies; `eviction` ranks them, and `sweep` expires them by `ageing`
    forgetting   erases on request; `usage` reports size and coverage
"""
