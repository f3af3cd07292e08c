/* network.h: giving up the network. */
#ifndef TB_NETWORK_H
#define TB_NETWORK_H

/* From now on no thread of this process can open an internet socket, whatever library asks.
 * Does nothing where the kernel has no seccomp filters, or on Windows. */
void tb_forbid_network(void);

#endif
