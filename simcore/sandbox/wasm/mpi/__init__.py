"""The host's half of MPI, which the C library and mpi4py share.

The host moves bytes and keeps time. Guests check arguments, pack datatypes, and know groups,
topologies and files. Every argument and result below is an i64, and every size is in bytes.

    mpi_init(out)             stores the rank, the world's size and the number of the rank's node
    mpi_finalize()            waits for every rank
    mpi_abort(code)           ends every rank. The guest has printed the reason.
    mpi_comm(parent, members, count) -> comm
                              `members` are ranks of `parent`, and each of them makes this call.
                              It does not wait. MPI_COMM_WORLD is 0 and MPI_COMM_SELF is 1.
    mpi_run(name, starts, start_count, waits, wait_count, need) -> 0, or -1 in a deadlock
                              starts some operations, and then waits until `need` of `waits` are
                              over. With `need` 0 it only tests. Both are arrays of addresses of
                              records. `name` is a C string, such as "MPI_Recv", for reports.
    mpi_where(text)           after -1, says "file:line" and never returns. C traps instead.
    mpi_take(record, address) stores the message that a receive has held
    mpi_cancel(record)        withdraws a receive that has not been matched. Wait for it as usual.
    mpi_share(comm, address, size)
                              makes whole 64 KiB pages the same memory in every rank of `comm`.
                              With `comm` -1 it makes them private again.

A record is 15 i64s that stay in place until the operation is over. The guest clears the first
four. The host sets them when an `mpi_run` that waits for the record finds it over, or as it starts
a send that need not wait.

    state                     0, then 1 (done), 2 (truncated), 3 (cancelled) or 4 (a bad address)
    source, tag, size         of the message that was received or probed
    kind, comm, peer, tag     `peer` is a rank of `comm`, or the root. -1 is any source or any tag.
    send, send_size, receive, receive_size
    send_parts, receive_parts the addresses of an (offset, size) pair for each rank, or 0
    reduction                 16 * operation + type (see `folding`), or 0

    1 SEND   2 SYNCHRONOUS_SEND
    3 RECEIVE                 with `receive` -1, the message is held for `mpi_take`
    4 PROBE                   is forgotten if the `mpi_run` that starts it does not find it over
    5 PUT   6 GET   7 ACCUMULATE
                              `tag` is an address in `peer`. ACCUMULATE replaces if `reduction` is
                              0, and first stores the old value in `receive` if that has a size.
    8 COMPARE_AND_SWAP        `send` holds the new value and then the expected one
    9 LOCK   10 UNLOCK        of `peer`. `tag` is 1 for an exclusive lock.
    16 BARRIER   17 BCAST   18 SCATTER   19 GATHER   20 ALLGATHER   21 ALLTOALL
                              Without parts, a size is that of one rank's block. The root of BCAST
                              uses `send`, and the others `receive`. Buffers may overlap. A `tag` of
                              1 marks a v-variant, for the ranks that have no parts.
    22 REDUCE   23 ALLREDUCE   24 SCAN   25 EXSCAN
                              With `reduction` 0, `receive` gets the operands one after another,
                              in order of rank, for the guest to combine. `receive_size` is unused.
    26 REDUCE_SCATTER         `send_size` is the whole vector's, and `send_parts` must be given.
                              With `reduction` 0, `receive` gets this rank's part of each operand.
"""
