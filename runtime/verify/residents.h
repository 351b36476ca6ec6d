/* Keeps the history of a block's shared memory while the block waits at a grid barrier. */
#ifndef RUNTIME_VERIFY_RESIDENTS_H
#define RUNTIME_VERIFY_RESIDENTS_H

/* Gives what cudac2c_resume_history needs. It lasts until the launch is judged. */
void *cudac2c_suspend_history(void);
/* Needs: the block has just begun again. Its earlier writes count as before its first barrier. */
void cudac2c_resume_history(void *history);

#endif
