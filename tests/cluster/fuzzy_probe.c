/* Prints arousal and valence, 0 to 100, for each row of a CSV of skin, heart, smile and frown. */
#include <stdio.h>

#include "model/estimate/fuzzy.h"
#include "proto/files/table.h"

int main(int argc, char **argv)
{
    struct problem problem;
    struct table *table = argc == 2 ? table_open(argv[1], "skin", &problem) : NULL;
    if (!table)
        return 1;
    while (table_next(table, &problem) > 0) {
        double input[4];
        for (int column = 0; column < 4; column++)
            table_number(table, column, &input[column], &problem);
        printf("%.9f %.9f\n", fuzzy_arousal(input[0], input[1]),
               fuzzy_valence(input[2], input[3], input[1]));
    }
    table_close(table);
    return 0;
}
