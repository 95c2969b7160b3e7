/* Calls a region's body, which has a parameter for each variable that the region shares.
   WebAssembly needs a call of exactly that type. */
#include "internal.h"

#define WITH_0(each) each(-2), each(-1)
#define WITH_1(each) WITH_0(each), each(0)
#define WITH_2(each) WITH_1(each), each(1)
#define WITH_3(each) WITH_2(each), each(2)
#define WITH_4(each) WITH_3(each), each(3)
#define WITH_5(each) WITH_4(each), each(4)
#define WITH_6(each) WITH_5(each), each(5)
#define WITH_7(each) WITH_6(each), each(6)
#define WITH_8(each) WITH_7(each), each(7)
#define WITH_9(each) WITH_8(each), each(8)
#define WITH_10(each) WITH_9(each), each(9)
#define WITH_11(each) WITH_10(each), each(10)
#define WITH_12(each) WITH_11(each), each(11)
#define WITH_13(each) WITH_12(each), each(12)
#define WITH_14(each) WITH_13(each), each(13)
#define WITH_15(each) WITH_14(each), each(14)
#define WITH_16(each) WITH_15(each), each(15)
#define WITH_17(each) WITH_16(each), each(16)
#define WITH_18(each) WITH_17(each), each(17)
#define WITH_19(each) WITH_18(each), each(18)
#define WITH_20(each) WITH_19(each), each(19)
#define WITH_21(each) WITH_20(each), each(20)
#define WITH_22(each) WITH_21(each), each(21)
#define WITH_23(each) WITH_22(each), each(22)
#define WITH_24(each) WITH_23(each), each(23)
#define WITH_25(each) WITH_24(each), each(24)
#define WITH_26(each) WITH_25(each), each(25)
#define WITH_27(each) WITH_26(each), each(26)
#define WITH_28(each) WITH_27(each), each(27)
#define WITH_29(each) WITH_28(each), each(28)
#define WITH_30(each) WITH_29(each), each(29)
#define WITH_31(each) WITH_30(each), each(30)
#define WITH_32(each) WITH_31(each), each(31)
#define WITH_33(each) WITH_32(each), each(32)
#define WITH_34(each) WITH_33(each), each(33)
#define WITH_35(each) WITH_34(each), each(34)
#define WITH_36(each) WITH_35(each), each(35)
#define WITH_37(each) WITH_36(each), each(36)
#define WITH_38(each) WITH_37(each), each(37)
#define WITH_39(each) WITH_38(each), each(38)
#define WITH_40(each) WITH_39(each), each(39)
#define WITH_41(each) WITH_40(each), each(40)
#define WITH_42(each) WITH_41(each), each(41)
#define WITH_43(each) WITH_42(each), each(42)
#define WITH_44(each) WITH_43(each), each(43)
#define WITH_45(each) WITH_44(each), each(44)
#define WITH_46(each) WITH_45(each), each(45)
#define WITH_47(each) WITH_46(each), each(46)
#define WITH_48(each) WITH_47(each), each(47)

#define TYPE(index) void *
#define VALUE(index) (index < 0 ? number : arguments[index < 0 ? 0 : index])
#define CALL(count) case count: return ((void (*)(WITH_##count(TYPE)))body)(WITH_##count(VALUE));

void __omp_call_body(void *body, void *number, void **arguments, int count) {
    switch (count) {
        CALL(0) CALL(1) CALL(2) CALL(3) CALL(4) CALL(5) CALL(6) CALL(7) CALL(8) CALL(9)
        CALL(10) CALL(11) CALL(12) CALL(13) CALL(14) CALL(15) CALL(16) CALL(17) CALL(18) CALL(19)
        CALL(20) CALL(21) CALL(22) CALL(23) CALL(24) CALL(25) CALL(26) CALL(27) CALL(28) CALL(29)
        CALL(30) CALL(31) CALL(32) CALL(33) CALL(34) CALL(35) CALL(36) CALL(37) CALL(38) CALL(39)
        CALL(40) CALL(41) CALL(42) CALL(43) CALL(44) CALL(45) CALL(46) CALL(47) CALL(48)
    }
    __omp_give_up("the simulator lets a parallel region use at most 48 local variables from outside it");
}
