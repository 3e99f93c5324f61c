/* The wake-up and shutdown protocol of ../src/core.hpp, for the Spin model checker. Each statement models one
 * sequentially consistent atomic operation, or one short critical section of a WaitList.
 *
 * Two producers submit a task each to a pool of at most two workers.
 *   CORE=2     both workers are prestarted and never time out
 *   CORE=0     workers start on demand, and may time out at any point while parked
 *   BARRIER    each task waits for the other to start, so a lost wake-up deadlocks the pool
 *   SHUTDOWN   a shutdown runs concurrently with all other operations
 * When no process is executable, every accepted task must have run, and a pool that was shut down must have no worker.
 * Each NO_ macro removes one step of the protocol, to verify that the model checker then reports an error. */

#define MAX_WORKERS 2

byte queue_size, searching_count, thread_count, accepted_count, started_count, completed_count, producer_count;
bool closed = (CORE == 0), shut_down, locked;
byte idle_workers[MAX_WORKERS], idle_count; /* the WaitList, newest last */
mtype = { absent, running, waiting, selected, released };
mtype state[MAX_WORKERS] = absent;

inline lock() { atomic { !locked -> locked = true } }

/* Core::wake_idle_worker */
inline wake_idle_worker() {
  do
  :: if :: idle_count == 0 -> break :: else fi;
     atomic { if :: searching_count == 0 -> searching_count = 1 :: else -> break fi };
     atomic {
       if
       :: idle_count > 0 ->
          idle_count--; state[idle_workers[idle_count]] = selected; idle_workers[idle_count] = 0; break
       :: else
       fi
     };
     atomic { searching_count--; if :: searching_count != 0 -> break :: else fi };
     if :: queue_size == 0 -> break :: else fi
  od
}

/* The end of Core::search_for_task */
inline stop_searching() {
  atomic { searching_count--; is_last_searcher = (searching_count == 0) };
#ifndef NO_WAKE_PROPAGATION
  if
  :: is_last_searcher && idle_count > 0 -> if :: queue_size > 0 -> wake_idle_worker() :: else fi
  :: else
  fi;
#endif
  is_last_searcher = false
}

proctype run_worker(byte id; bool has_task) {
  bool is_last_searcher, was_selected, timed_out;
run_task:
  if
  :: has_task ->
     started_count++;
#ifdef BARRIER
     started_count == 2;
#endif
     atomic { completed_count++; has_task = false; timed_out = false }
  :: else
  fi;
  atomic { if :: queue_size > 0 -> queue_size--; has_task = true; goto run_task :: else fi };
  searching_count++;

wait_for_task:
  atomic { if :: queue_size > 0 -> queue_size--; has_task = true :: else fi };
  if :: has_task -> stop_searching(); goto run_task :: else fi;
  if
  :: timed_out || shut_down -> /* Core::try_retire_worker */
     lock();
     if
     :: shut_down && queue_size == 0 -> thread_count--; goto retire
     :: else ->
        if
        :: timed_out ->
           thread_count--;
#ifdef NO_CLOSE
           if :: queue_size == 0 -> goto retire :: else fi;
#else
           atomic { if :: queue_size == 0 -> closed = closed || thread_count == 0; goto retire :: else fi };
#endif
           thread_count++
        :: else
        fi
     fi;
     locked = false
  :: else
  fi;

  /* Core::park_worker */
  atomic { idle_workers[idle_count] = id; idle_count++; state[id] = waiting };
  searching_count--;
#ifndef NO_RECHECK
  if :: queue_size > 0 -> goto unregister :: else fi;
#endif
  if :: shut_down -> goto unregister :: else fi;
end_parked:
  if
  :: state[id] != waiting
  :: CORE == 0 -> timed_out = true
  fi;
unregister:
  atomic {
    if
    :: state[id] == waiting ->
       idle_count--;
       if :: idle_workers[0] == id -> idle_workers[0] = idle_workers[1] :: else fi;
       idle_workers[idle_count] = 0
    :: else
    fi;
    was_selected = (state[id] == selected);
    state[id] = running
  };
  if :: !was_selected -> searching_count++ :: else -> was_selected = false fi;
  goto wait_for_task;

retire:
  locked = false;
  stop_searching();
  state[id] = absent
}

/* Core::admit_task */
proctype run_producer() {
  bool enqueued;
  do
  :: shut_down -> break
  :: else ->
     if
     :: thread_count == 0 -> /* Core::try_start_worker */
        lock();
        if
        :: !shut_down && thread_count == 0 ->
           thread_count++;
           atomic {
             if
             :: state[0] == absent -> state[0] = running; run run_worker(0, true)
             :: state[0] != absent && state[1] == absent -> state[1] = running; run run_worker(1, true)
             fi;
             accepted_count++
           };
           closed = false;
           locked = false;
           break
        :: else -> locked = false
        fi
     :: else
     fi;
     atomic { if :: !closed -> queue_size++; accepted_count++; enqueued = true :: else fi };
     if
     :: enqueued ->
        if :: idle_count > 0 -> if :: searching_count == 0 -> wake_idle_worker() :: else fi :: else fi;
        break
     :: else -> !locked
     fi
  od;
  producer_count--
}

init {
  atomic {
    producer_count = 2;
    run run_producer();
    run run_producer();
    if
    :: CORE > 0 ->
       thread_count = 2; state[0] = running; state[1] = running;
       run run_worker(0, false); run run_worker(1, false)
    :: else
    fi
  };
#ifdef SHUTDOWN
  lock();
  closed = true;
  shut_down = true;
  atomic {
    do
    :: idle_count > 0 -> idle_count--; state[idle_workers[idle_count]] = released; idle_workers[idle_count] = 0
    :: else -> break
    od
  };
  locked = false;
#endif
  timeout;
  assert(producer_count == 0 && completed_count == accepted_count && searching_count == 0 &&
         (!shut_down || thread_count == 0))
}
