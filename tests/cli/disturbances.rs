//! What an application must not notice: forks, short memory, queues that block, and calls that fail.
