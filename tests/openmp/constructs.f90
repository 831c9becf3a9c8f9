program constructs
  use omp_lib
  implicit none
  integer :: i, total, copied(50)
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest

  total = 0
  copied = 1
  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  !$omp parallel num_threads(2)
  !$omp do schedule(dynamic)
  do i = 1, 10
    call omp_set_lock(lock)
    total = total + i
    call omp_unset_lock(lock)
  end do
  call omp_set_nest_lock(nest)
  if (omp_test_nest_lock(nest) /= 2) error stop
  call omp_unset_nest_lock(nest)
  call omp_unset_nest_lock(nest)
  !$omp task firstprivate(copied)
  !$omp critical
  total = total + sum(copied)
  !$omp end critical
  !$omp end task
  !$omp end parallel
  if (total /= 155) error stop
end program
