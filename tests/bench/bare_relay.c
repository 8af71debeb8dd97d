/* The floor for latency and load: reads a port and publishes at once. With `split` a second process
 * does the publishing, which is the floor for any design that keeps nanomsg away from the sensor.
 * Arguments: PORT ADDRESS STATION [split]. */
#include <fcntl.h>
#include <nanomsg/nn.h>
#include <nanomsg/pubsub.h>
#include <nanomsg/tcp.h>
#include <stdio.h>
#include <unistd.h>

#define SAMPLE_BYTES 22
#define MESSAGE_BYTES 400

static int open_publisher(const char *address)
{
    int publisher = nn_socket(AF_SP, NN_PUB);
    nn_setsockopt(publisher, NN_TCP, NN_TCP_NODELAY, &(int){1}, sizeof(int));
    return nn_bind(publisher, address) < 0 ? -1 : publisher;
}

static int publish_from(int link, const char *address)
{
    int publisher = open_publisher(address);
    char message[MESSAGE_BYTES];
    for (ssize_t size; publisher >= 0 && (size = read(link, message, sizeof message)) > 0;)
        nn_send(publisher, message, (size_t)size, NN_DONTWAIT);
    return publisher < 0;
}

int main(int argc, char **argv)
{
    int port = argc >= 4 ? open(argv[1], O_RDONLY | O_NOCTTY) : -1, link[2];
    int split = argc == 5;
    if (port < 0 || pipe2(link, O_DIRECT) < 0)
        return 1;
    if (split && fork() == 0) {
        close(link[1]);
        return publish_from(link[0], argv[2]);
    }
    int output = split ? link[1] : open_publisher(argv[2]);
    char sample[SAMPLE_BYTES], message[MESSAGE_BYTES];
    for (long count = 0; output >= 0 && read(port, sample, sizeof sample) > 0; count++) {
        int size = snprintf(message, sizeof message, "camera/%s {\"time\":%.6f,%300s\"age\":0.0}",
                            argv[3], (double)count / 32, "");
        if (!split)
            nn_send(output, message, (size_t)size, NN_DONTWAIT);
        else if (write(output, message, (size_t)size) < 0)
            return 1;
    }
    return output < 0;
}
